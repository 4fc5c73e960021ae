// SPDX-License-Identifier: GPL-2.0-only
#include <argp.h>
#include <locale.h>
#include <sbmon/sbmon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

/* The linker gathers each COMMAND() between these. */
extern const struct command *const __start_sbmon_commands[];
extern const struct command *const __stop_sbmon_commands[];

const struct command *const *commands(size_t *count)
{
	*count = __stop_sbmon_commands - __start_sbmon_commands;
	return __start_sbmon_commands;
}

static const struct command *find_command(const char *name)
{
	size_t count;
	const struct command *const *all = commands(&count);

	for (size_t i = 0; name && i < count; i++)
		if (!strcmp(all[i]->name, name))
			return all[i];
	return NULL;
}

static void print_version(FILE *to, struct argp_state *state)
{
	fprintf(to, "sbmon %s\n", sbmon_version());
}

int main(int argc, char **argv)
{
	const struct command *command = argc > 1 ? find_command(argv[1]) : NULL;
	char name[64] = "sbmon";

	/* All output is UTF-8, and the same in every locale, so that a replay's is too. */
	setlocale(LC_CTYPE, "C.UTF-8");
	argp_err_exit_status = EXIT_USAGE;
	argp_program_version_hook = print_version;

	if (command) {
		snprintf(name, sizeof(name), "sbmon %s", command->name);
		argc--;
		argv++;
	}
	argv[0] = name;
	command = command ?: find_command("watch");
	return command ? command->run(argc, argv) : EXIT_FAILURE;
}
