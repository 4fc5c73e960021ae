/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <stddef.h>

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary; /* one line for "sbmon --help" */
	/* argv[0] is "sbmon NAME". Returns the exit status. */
	int (*run)(int argc, char **argv);
};

/* The one line that registers a subcommand. */
#define COMMAND(name)                                   \
	static const struct command *const name##_entry \
		__attribute__((used, section("sbmon_commands"))) = &(name)

const struct command *const *commands(size_t *count);

/* Prints "sbmon: ..." as one line of safe text on standard error. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints sbmon_error(). Returns the exit status for @error, the failed call's result. */
int complain_sbmon(int error);

#endif
