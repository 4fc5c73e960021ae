// SPDX-License-Identifier: GPL-2.0-only
/* sbmon top: the command line. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "options.h"
#include "run.h"

#define ALL_TABS ((1U << TABS) - 1)
#define DEFAULT_INTERVAL_MS 1000
#define MIN_INTERVAL_MS 10
#define MAX_INTERVAL_MS (24 * 60 * 60 * 1000ULL)
/* Long enough to save wake-ups, and short enough to learn the type of most programs. */
#define LATENCY_MS 100

enum {
	OPTION_VIEW = 0x200,
	OPTION_INPUT
};

struct arguments {
	struct run_options run;
	struct top_options top;
	const char *sort;
	bool batch, reversed;
};

static const struct argp_option option_list[] = {
	{ "delay", 'd', "SECONDS", 0, "The time between updates (default: 1)", 0 },
	{ "interval", 'I', "MS", 0, "The time between updates, in milliseconds", 0 },
	{ "iterations", 'n', "COUNT", 0, "End after this many intervals", 0 },
	{ "batch", 'b', NULL, 0, "Print tables, even on a terminal", 0 },
	{ "json", 'j', NULL, 0, "Print a line of JSON for each interval", 0 },
	{ "view", OPTION_VIEW, "LIST", 0,
	  "The tables to print, or the tab to open: programs, cgroups, processes, loads or all (default: programs,loads)",
	  0 },
	{ "sort", 's', "COLUMN", 0, "Sort by this heading or JSON key", 0 },
	{ "reverse", 'r', NULL, 0, "Reverse the order", 0 },
	{ "filter", 'f', "TEXT", 0, "Show only rows with this in a name or path, or with this id",
	  0 },
	{ "input", OPTION_INPUT, "FILE", 0, "Print the tables of a file from --save", 0 },
	{},
};

/* Any beginning that fits only one name will do. */
static unsigned int tabs_named(const char *name, size_t length)
{
	unsigned int tabs = 0;

	if (length == strlen("all") && !strncasecmp(name, "all", length))
		return ALL_TABS;
	for (enum tab tab = 0; tab < TABS; tab++)
		if (!strncasecmp(name, layouts[tab]->name, length))
			tabs |= 1U << tab;
	return tabs & (tabs - 1) ? 0 : tabs;
}

static void parse_view(struct argp_state *state, struct top_options *top, const char *list)
{
	while (*(list += strspn(list, ", "))) {
		size_t length = strcspn(list, ", ");
		unsigned int tabs = tabs_named(list, length);

		if (!tabs)
			argp_error(
				state,
				"--view takes programs, cgroups, processes, loads or all, not '%.*s'",
				(int)length, list);
		else if (!top->tabs)
			top->first = __builtin_ctz(tabs);
		top->tabs |= tabs;
		list += length;
	}
}

static void choose_orders(struct argp_state *state, struct arguments *arguments)
{
	struct top_options *top = &arguments->top;
	bool found = !arguments->sort;

	for (enum tab tab = 0; tab < TABS; tab++) {
		int column = arguments->sort ? column_named(layouts[tab], arguments->sort) : -1;

		found |= column >= 0 && top->tabs & 1U << tab;
		top->orders[tab] = (struct order){ column < 0 ? layouts[tab]->sort : column,
						   arguments->reversed };
	}
	if (!found)
		argp_error(
			state,
			"no table in view has a column '%s': give a heading, such as cpu or name",
			arguments->sort);
}

static bool has_terminal(void)
{
	const char *type = getenv("TERM");

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && type && *type &&
	       strcmp(type, "dumb") != 0;
}

static void finish_parsing(struct argp_state *state, struct arguments *arguments)
{
	struct top_options *top = &arguments->top;
	const char *dump = arguments->run.save.path;

	if (dump && !strcmp(dump, "-"))
		argp_error(state, "the tables take standard output, so --save needs a file");
	if (dump && arguments->run.opts.input)
		argp_error(state, "--save is for live runs, and --input replays one");
	if (strlen(top->filter) >= FILTER_SIZE)
		argp_error(state, "--filter takes at most %d bytes", FILTER_SIZE - 1);
	arguments->batch |= top->json || arguments->run.opts.input || !has_terminal();
	if (!arguments->batch)
		top->tabs = ALL_TABS;
	else if (!top->tabs)
		top->tabs = 1U << TAB_PROGRAMS | 1U << TAB_LOADS;
	choose_orders(state, arguments);
}

static uint32_t parse_delay(struct argp_state *state, const char *text)
{
	uint64_t ms = parse_seconds_as_ms("-d", text);

	if (ms < MIN_INTERVAL_MS || ms > MAX_INTERVAL_MS)
		argp_error(state, "-d takes from %g seconds to a day", MIN_INTERVAL_MS / 1e3);
	return ms;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct sbmon_opts *opts = &arguments->run.opts;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->child_inputs[1] = &arguments->run;
		break;
	case 'd':
		opts->interval_ms = parse_delay(state, value);
		break;
	case 'I':
		opts->interval_ms = parse_number("-I", value, MIN_INTERVAL_MS, MAX_INTERVAL_MS);
		break;
	case 'n':
		arguments->top.intervals = parse_number("-n", value, 1, UINT32_MAX);
		break;
	case 'b':
		arguments->batch = true;
		break;
	case 'j':
		arguments->top.json = true;
		break;
	case OPTION_VIEW:
		parse_view(state, &arguments->top, value);
		break;
	case 's':
		arguments->sort = value;
		break;
	case 'r':
		arguments->reversed = true;
		break;
	case 'f':
		arguments->top.filter = value;
		break;
	case OPTION_INPUT:
		opts->input = arguments->top.input = value;
		break;
	case ARGP_KEY_END:
		finish_parsing(state, arguments);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static int top_run(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &run_argp },
						      { .argp = &save_argp },
						      {} };
	static const struct argp argp = {
		.options = option_list,
		.parser = parse_option,
		.doc = "Show what BPF programs cost and who put them there, and what cgroups and processes use. On a terminal, ? lists the keys.\v"
		       "Examples:\n"
		       "  sbmon top\n"
		       "  sbmon top -n 1 --sort maps\n"
		       "  sbmon top -j --view processes -f make",
		.children = children,
	};
	static struct model model;
	struct arguments arguments = { .top.filter = "" };
	struct sbmon *mon = NULL;
	int status, error;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	arguments.run.opts.interval_ms = arguments.run.opts.interval_ms ?: DEFAULT_INTERVAL_MS;
	arguments.run.opts.latency_ms = LATENCY_MS;
	status = run_new(&mon, &arguments.run);
	if (status)
		return status;

	error = arguments.run.opts.input ? 0 : model_request(mon, arguments.top.tabs);
	error = error ?: model_subscribe(&model, mon);
	if (error)
		status = complain_sbmon(error);
	else
		status = (arguments.batch ? batch_run : screen_run)(mon, &model, &arguments.top);
	if (status && arguments.top.tabs & 1U << TAB_PROGRAMS && sbmon_wait(mon) == -EPERM)
		complain(
			"-b --view cgroups,processes,loads does without the timing of BPF programs");
	sbmon_free(mon);
	model_release(&model);
	return status;
}

static const struct command top_command = {
	.name = "top",
	.summary = "show what BPF programs, cgroups and processes cost, live",
	.run = top_run,
};
COMMAND(top_command);
