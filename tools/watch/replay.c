// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "command.h"
#include "run.h"
#include "view.h"

enum {
	KEY_SUMMARY = 0x3000
};

struct replay {
	struct run_options run;
	struct view view;
	bool summary;
};

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct replay *replay = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &replay->view;
		return 0;
	case KEY_SUMMARY:
		replay->summary = true;
		return 0;
	case 'i':
	case ARGP_KEY_ARG:
		if (replay->run.opts.input)
			argp_error(state, "one file at a time, please");
		replay->run.opts.input = value;
		return 0;
	case ARGP_KEY_END:
		if (!replay->run.opts.input)
			argp_error(state, "name a file, or - for standard input");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp replay_argp = {
	.parser = parse,
	.args_doc = "FILE",
	.doc = "Print the events in a dump or a perf.data file; - is standard input. Unless kinds are "
	       "named, a dump shows what its live run showed.\v"
	       "Examples:\n"
	       "  sbmon replay night.data --bpf-events\n"
	       "  sbmon replay perf.data --summary\n"
	       "  ssh host sudo sbmon -z --save - | sbmon replay -",
	.options =
		(const struct argp_option[]){
			{ "summary", KEY_SUMMARY, NULL, 0, "Only count the records of each type",
			  0 },
			{ "input", 'i', "FILE", 0, "The same as FILE", 0 },
			{},
		},
	.children = (const struct argp_child[]){ { &view_argp, 0, NULL, 0 }, {} },
};

static void print_summary_json(struct json *json, const struct sbmon_stats *stats, uint64_t total)
{
	json_open(json, NULL, '{');
	json_open(json, "records", '{');
	for (uint32_t type = 0; type < SBMON_RECORD_TYPES; type++)
		if (stats->records[type])
			json_number(json, sbmon_record_name(type), stats->records[type]);
	json_close(json, '}');
	json_number(json, "unknown", stats->unknown);
	json_number(json, "total", total);
	json_close(json, '}');
	json_end_line(json);
}

static void print_row(struct out *out, const char *name, uint64_t count, uint64_t total)
{
	if (count)
		out_printf(out, "%-17s %12" PRIu64 " %6.1f%%\n", name, count,
			   100.0 * (double)count / (double)total);
}

static void print_summary(struct view *view, struct sbmon *mon)
{
	struct sbmon_stats stats = { .size = sizeof(stats) };
	uint64_t total;

	sbmon_get_stats(mon, &stats);
	total = stats.unknown;
	for (uint32_t type = 0; type < SBMON_RECORD_TYPES; type++)
		total += stats.records[type];
	if (view->format == &json_format) {
		print_summary_json(&view->json, &stats, total);
		return;
	}
	for (uint32_t type = 0; type < SBMON_RECORD_TYPES; type++)
		print_row(view->out, sbmon_record_name(type), stats.records[type], total);
	print_row(view->out, "unknown", stats.unknown, total);
	out_printf(view->out, "%-17s %12" PRIu64 "\n", "TOTAL", total);
}

static int run(int argc, char **argv)
{
	struct replay replay = {};
	struct sbmon *mon;
	int status;

	argp_parse(&replay_argp, argc, argv, 0, NULL, &replay);
	if (!run_spares_input(replay.run.opts.input, replay.view.path))
		return EXIT_USAGE;
	status = run_new(&mon, &replay.run) ?:
			 view_open(&replay.view, mon, replay.summary ? 0 : VIEW_ALL);
	status = status ?: run_start(mon) ?: run_wait(mon);
	if (!status)
		out_replace(replay.view.out);
	if (!status && replay.summary && !run_interrupted())
		print_summary(&replay.view, mon);
	sbmon_free(mon);
	return view_close(&replay.view, status ?: run_interrupted() ? EXIT_FAILURE : EXIT_SUCCESS);
}

static const struct command replay_command = {
	.name = "replay",
	.summary = "print the events in a dump or a perf.data file",
	.run = run,
};
COMMAND(replay_command);
