// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sbmon/sbmon.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "output/text.h"

void complain(const char *format, ...)
{
	char line[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	/* Messages quote patterns, whose backslashes must stay as they were typed. */
	fprintf(stderr, "sbmon: %s\n", text_of(line, TEXT_CONTROLS, TEXT_KEEP_ASCII));
}

int complain_sbmon(int error)
{
	complain("%s", sbmon_error());
	return error == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
