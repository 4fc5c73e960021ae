// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "options.h"

#define MAX_MS UINT32_MAX
#define MAX_REPEAT 1000000
#define QUIET_LATENCY_MS 100

enum {
	KEY_CGROUPS = 0x4000,
	KEY_PER_PROCESS,
	KEY_PER_THREAD,
	KEY_PER_TARGET,
	KEY_TIMEOUT,
	KEY_INTERVAL_COUNT,
	KEY_SUMMARY,
	KEY_NO_SCALE,
	KEY_APPEND,
	KEY_LOG_FD,
	KEY_INPUT,
	KEY_IGNORED,
};

static const struct argp_option option_list[] = {
	{ NULL, 0, NULL, 0, "What to count:", 1 },
	{ "event", 'e', "EVENTS", 0,
	  "As in perf, such as task-clock,cs,{cycles,instructions}:u,msr/tsc/", 0 },
	{ "detailed", 'd', NULL, 0, "Add cache events; up to three times", 0 },
	{ "delay", 'D', "MS", 0, "Start counting after this long", 0 },
	{ "timeout", KEY_TIMEOUT, "MS", 0, "End the run, and its command, after this long", 0 },
	{ "repeat", 'r', "N", 0, "Run N times, and print the means; 0 is until Ctrl-C", 0 },

	{ NULL, 0, NULL, 0, "Rows:", 2 },
	{ "for-each-cgroup", KEY_CGROUPS, "LIST", 0,
	  "One for each of these cgroups, with its descendants: paths, or regular expressions that also match later ones",
	  0 },
	{ "per-process", KEY_PER_PROCESS, NULL, 0,
	  "One for each process, also those that have exited", 0 },
	{ "per-thread", KEY_PER_THREAD, NULL, 0, "One for each thread", 0 },
	{ "per-target", KEY_PER_TARGET, NULL, 0,
	  "One for each task that the target names, with its descendants", 0 },
	{ "no-aggr", 'A', NULL, 0, "One for each CPU", 0 },

	{ NULL, 0, NULL, 0, "Output:", 3 },
	{ "interval-print", 'I', "MS", 0, "Print what each interval adds", 0 },
	{ "interval-count", KEY_INTERVAL_COUNT, "N", 0, "End the run after N intervals", 0 },
	{ "summary", KEY_SUMMARY, NULL, 0, "Print the totals after the intervals", 0 },
	{ "field-separator", 'x', "SEP", 0, "Print perf's columns, with SEP between them", 0 },
	{ "json-output", 'j', NULL, 0, "Print perf's JSON lines", 0 },
	{ "no-scale", KEY_NO_SCALE, NULL, 0, "Do not scale up events that took turns on the PMU",
	  0 },
	{ "output", 'o', "FILE", 0, "Write to FILE, and not to standard error", 0 },
	{ "append", KEY_APPEND, NULL, 0, "With -o, keep what the file holds", 0 },
	{ "log-fd", KEY_LOG_FD, "FD", 0, "Write to this descriptor", 0 },
	{ "input", KEY_INPUT, "FILE", 0, "Replay a dump that --save wrote; - is standard input",
	  0 },

	/* For scripts that were written for perf. */
	{ NULL, 'i', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "pfm-events", 'e', "EVENTS", OPTION_HIDDEN, NULL, 0 },
	{ "bpf-counters", KEY_IGNORED, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "no-big-num", KEY_IGNORED, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "big-num", 'B', NULL, OPTION_HIDDEN, NULL, 0 },
	{ "json", 'j', NULL, OPTION_HIDDEN, NULL, 0 },
	{},
};

static void __attribute__((noreturn)) refuse(const char *reason)
{
	complain("%s", reason);
	exit(EXIT_USAGE);
}

static error_t parse_counting(int key, char *value, struct argp_state *state)
{
	struct stat_options *options = state->input;
	struct sbmon_count_opts *count = &options->count;

	switch (key) {
	case 'e':
		extend_list(&count->events, value, ',');
		return 0;
	case 'd':
		options->detail++;
		return 0;
	case 'D':
		count->delay_ms = parse_number("-D", value, 0, MAX_MS);
		return 0;
	case KEY_TIMEOUT:
		options->run.opts.duration_ms = parse_number("--timeout", value, 1, MAX_MS);
		options->timeout = true;
		return 0;
	case 'r':
		options->repeat = parse_number("-r", value, 0, MAX_REPEAT);
		return 0;
	case KEY_CGROUPS:
		extend_list(&count->cgroups, value, ',');
		return 0;
	case KEY_PER_PROCESS:
		count->rows |= SBMON_ROW_PROCESS;
		return 0;
	case KEY_PER_THREAD:
		count->rows |= SBMON_ROW_THREAD;
		return 0;
	case KEY_PER_TARGET:
		count->rows |= SBMON_ROW_ROOT;
		return 0;
	case 'A':
		count->flags |= SBMON_COUNT_PER_CPU;
		return 0;
	case 'I':
		options->run.opts.interval_ms = parse_number("-I", value, 1, MAX_MS);
		return 0;
	case 'i':
		options->run.target.flags |= SBMON_TARGET_NO_INHERIT;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct stat_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] =
			&options->run;
		return 0;
	case KEY_INTERVAL_COUNT:
		options->interval_count = parse_number("--interval-count", value, 1, INT64_MAX);
		return 0;
	case KEY_SUMMARY:
		options->summary = true;
		return 0;
	case 'x':
		options->separator = strcmp(value, "\\t") ? value : "\t";
		return 0;
	case 'j':
		options->json = true;
		return 0;
	case KEY_NO_SCALE:
		options->unscaled = true;
		return 0;
	case 'o':
		options->path = value;
		return 0;
	case KEY_APPEND:
		options->append = true;
		return 0;
	case KEY_LOG_FD:
		options->fd = (int)parse_number("--log-fd", value, 0, INT_MAX);
		return 0;
	case KEY_INPUT:
		options->run.opts.input = value;
		return 0;
	case 'B':
	case KEY_IGNORED:
		return 0;
	default:
		return parse_counting(key, value, state);
	}
}

static const struct argp stat_argp = {
	.parser = parse,
	.options = option_list,
	.args_doc = "[[--] COMMAND...]",
	.doc = "Count events for a command and all its descendants, for other tasks, or for cgroups.\v"
	       "Examples:\n"
	       "  sbmon stat -- make -j                         the whole build\n"
	       "  sbmon stat -e task-clock --per-process make   its costliest processes\n"
	       "  sbmon stat -I 1000 --for-each-cgroup 'system.slice/.*'\n"
	       "                                                each service, every second",
	.children =
		(const struct argp_child[]){
			{ &target_argp, 0, "Target:", 4 },
			{ &run_argp, 0, "Run:", 5 },
			{ &save_argp, 0, "Dump:", 6 },
			{},
		},
};

static bool names_tasks(const struct sbmon_target *target)
{
	return target->pids || target->tids || target->comm;
}

static void check_replay(const struct stat_options *options)
{
	const struct sbmon_target *target = &options->run.target;
	const struct sbmon_count_opts *count = &options->count;
	const struct sbmon_opts *opts = &options->run.opts;

	if (names_tasks(target) || target->cgroups || target->cpus || target->command ||
	    target->flags || count->events || count->cgroups || count->rows || count->flags ||
	    count->delay_ms || opts->interval_ms || opts->duration_ms || options->detail ||
	    options->repeat != 1)
		refuse("a dump has its own target, events, rows and times: with --input, choose only the output");
}

static void check(const struct stat_options *options)
{
	const struct sbmon_count_opts *count = &options->count;
	const struct run_options *run = &options->run;

	if (options->json && options->separator)
		refuse("-x and -j are two formats: choose one");
	if (options->separator && !*options->separator)
		refuse("the separator is empty: write -x, for commas");
	if (count->rows & (count->rows - 1) || (count->rows && (count->cgroups || count->flags)))
		refuse("--per-process, --per-thread and --per-target each stand alone: choose one, and use -G or -C to narrow it");
	if (options->repeat != 1 && (count->rows || run->save.path))
		refuse("-r prints means, which tasks and dumps do not have: leave out -r, or --per-* and --save");
	if (options->repeat != 1 && !run->target.command && !run->opts.duration_ms)
		refuse("-r needs a run that ends: add a command or --timeout");
	if (options->interval_count && !run->opts.interval_ms && !run->opts.input)
		refuse("--interval-count needs intervals: add -I");
	if (run->opts.input)
		check_replay(options);
	if (!run_spares_input(run->opts.input, options->path) ||
	    !run_spares_input(run->opts.input, run->save.path) ||
	    !run_spares_input(run->save.path, options->path))
		exit(EXIT_USAGE);
}

static void add_details(struct stat_options *options)
{
	static const char *const levels[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};

	if (options->detail && !options->count.events)
		options->count.events = "+";
	for (size_t i = 0; i < options->detail && i < sizeof(levels) / sizeof(*levels); i++)
		extend_list(&options->count.events, levels[i], ',');
}

/* Arguments may hold secrets, so a title that goes into a file has none. */
static void make_title(char *title, const struct sbmon_target *target, bool for_file)
{
	if (target->pids || target->tids) {
		snprintf(title, TITLE_SIZE, "%s id '%s'", target->pids ? "process" : "thread",
			 target->pids ?: target->tids);
	} else if (target->comm) {
		snprintf(title, TITLE_SIZE, "process name '%s'", target->comm);
	} else if (target->cpus) {
		snprintf(title, TITLE_SIZE, "'CPU(s) %s'", target->cpus);
	} else if (!target->command || target->cgroups || target->flags & SBMON_TARGET_ALL) {
		snprintf(title, TITLE_SIZE, "'system wide'");
	} else if (for_file) {
		snprintf(title, TITLE_SIZE, "'%s'", target->command[0]);
	} else {
		size_t used = 0;

		for (char *const *word = target->command; *word && used < TITLE_SIZE; word++)
			used += snprintf(title + used, TITLE_SIZE - used, "%c%s%s",
					 used ? ' ' : '\'', *word, word[1] ? "" : "'");
	}
}

static void complete(struct stat_options *options)
{
	struct sbmon_target *target = &options->run.target;
	struct sbmon_count_opts *count = &options->count;

	/* As in perf, -G labels its counts with the cgroups. */
	if (!count->cgroups && !count->rows && !names_tasks(target))
		count->cgroups = target->cgroups;
	/* Beside cgroups, a command only sets the duration. */
	if (count->cgroups && !target->cgroups && !names_tasks(target))
		target->flags |= SBMON_TARGET_ALL;
	/* No record has to be acted on, and waking for each would disturb what is measured. */
	if (!count->cgroups && !target->cgroups && !names_tasks(target))
		options->run.opts.latency_ms = QUIET_LATENCY_MS;
	if (options->run.opts.interval_ms && !options->summary)
		count->flags |= SBMON_COUNT_FORGET;
	add_details(options);
	make_title(options->title, target,
		   options->run.save.path || (options->path && strcmp(options->path, "-")));
	count->title = options->title;
}

void stat_parse_options(struct stat_options *options, int argc, char **argv)
{
	*options = (struct stat_options){ .count.size = sizeof(options->count),
					  .repeat = 1,
					  .fd = STDERR_FILENO };
	argp_parse(&stat_argp, argc, argv, ARGP_IN_ORDER, NULL, options);
	check(options);
	if (!options->run.opts.input)
		complete(options);
}
