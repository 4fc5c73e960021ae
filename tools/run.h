/* SPDX-License-Identifier: GPL-2.0-only */
/* What all live commands share: their options, and the way from start to exit status. */
#ifndef TOOLS_RUN_H
#define TOOLS_RUN_H

#include <argp.h>
#include <sbmon/sbmon.h>

struct run_options {
	struct sbmon_opts opts;
	struct sbmon_target target;
	struct sbmon_save_opts save; /* a NULL path saves nothing */
};

/*
 * Child parsers, whose input is a struct run_options that starts as zeros.
 * Parse with ARGP_IN_ORDER, so that a command keeps its own options.
 */
extern const struct argp run_argp;    /* -m, --duration */
extern const struct argp target_argp; /* -a -C -p -t -G --comm --tree --no-inherit COMMAND */
extern const struct argp save_argp;   /* --save, -z */

/* Option values; a bad one is a usage error that names @option. */
uint64_t parse_number(const char *option, const char *text, uint64_t min, uint64_t max);
uint64_t parse_seconds_as_ms(const char *option, const char *text);

/* In nanoseconds, from such as "200us" or "10m"; NaN if it is no time. */
double parse_time(const char *text, double bare_ns);

/* An option that is given twice means both. The result lives as long as the process. */
void extend_list(const char **list, const char *more, char separator);

/* Complains and returns false if writing to @output would destroy a dump, read or written. Either
 * may be NULL. */
bool run_spares_input(const char *input, const char *output);

/* Makes a handle with its target and its dump. Returns an exit status, having complained. */
int run_new(struct sbmon **mon, const struct run_options *options);

/*
 * Starts it; SIGINT, SIGTERM and SIGHUP then end the run, but the first Ctrl-C
 * is left to a command that gets it too. Returns an exit status.
 */
int run_start(struct sbmon *mon);

/*
 * Waits for a started run to end, and then for its command. Returns the exit
 * status. A callback that fails with -EPIPE ends the run quietly; one that
 * fails with -ECANCELED has complained by itself.
 */
int run_wait(struct sbmon *mon);

/* Whether one of those signals has come. */
bool run_interrupted(void);

#endif
