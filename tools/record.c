// SPDX-License-Identifier: GPL-2.0-only
/* sbmon record: a profile into a perf.data file. */
#include <inttypes.h>
#include <sbmon/profile.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "kernel_names.h"
#include "losses.h"
#include "output/text.h"
#include "run.h"

#define DEFAULT_PATH "perf.data"
#define MAX_THRESHOLD_NS 1e15
/* Records need not wake us one by one, and take the CPU from what is being measured. */
#define LATENCY_MS 10

enum {
	KEY_OFF_CPU = 0x100,
	KEY_THRESHOLD,
	KEY_WAKERS,
	KEY_CALL_GRAPH
};

struct record {
	struct run_options run;
	struct sbmon_profile_opts profile;
	bool quiet;
	uint64_t samples, waits, threads;
	struct losses losses;
};

/* As in perf, a bare number is milliseconds. */
static uint64_t parse_threshold(const char *text)
{
	double ns = parse_time(text, 1e6);

	if (ns >= 0 && ns <= MAX_THRESHOLD_NS)
		return (uint64_t)(ns + 0.5) ?: 1;
	complain("--off-cpu-thresh takes milliseconds, such as 10, 0.5 or 200us, not '%s'", text);
	exit(EXIT_USAGE);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct record *record = state->input;
	struct sbmon_profile_opts *profile = &record->profile;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->child_inputs[1] = &record->run;
		break;
	case KEY_OFF_CPU:
		profile->flags |= SBMON_PROFILE_OFF_CPU;
		break;
	case KEY_THRESHOLD:
		profile->flags |= SBMON_PROFILE_OFF_CPU;
		profile->threshold_ns = parse_threshold(value);
		break;
	case KEY_WAKERS:
		profile->flags |= SBMON_PROFILE_OFF_CPU | SBMON_PROFILE_WAKERS;
		break;
	case 'g':
	case KEY_CALL_GRAPH:
		profile->flags |= SBMON_PROFILE_STACKS;
		break;
	case 'e':
		extend_list(&profile->events, value, ',');
		break;
	case 'F':
		profile->frequency = parse_number("-F", value, 1, INT32_MAX);
		break;
	case 'c':
		profile->period = parse_number("-c", value, 1, INT64_MAX);
		break;
	case 'o':
		record->run.save.path = value;
		break;
	case 'z':
		record->run.save.flags |= SBMON_SAVE_ZSTD;
		break;
	case 'q':
		record->quiet = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option options[] = {
	{ NULL, 0, NULL, 0, "Waiting:", 1 },
	{ "off-cpu", KEY_OFF_CPU, NULL, 0, "Record where threads wait, with whole stacks", 0 },
	{ "off-cpu-thresh", KEY_THRESHOLD, "MS", 0,
	  "Each wait this long has its own sample, and shorter ones are sampled (default: 1, or more under load)",
	  0 },
	{ "wakers", KEY_WAKERS, NULL, 0, "Also record who ended each long wait", 0 },
	{ NULL, 0, NULL, 0, "Running:", 2 },
	{ "event", 'e', "EVENT,...", 0,
	  "Sample these (default: cycles, or else cpu-clock); dummy is none", 0 },
	{ "freq", 'F', "HZ", 0, "Samples a second on each CPU (default: 999)", 0 },
	{ "count", 'c', "N", 0, "One sample for each N events, in place of -F", 0 },
	{ NULL, 'g', NULL, 0, "Record whole stacks; --off-cpu implies it", 0 },
	{ "call-graph", KEY_CALL_GRAPH, "MODE", 0, "The same as -g, whatever the mode", 0 },
	{ NULL, 0, NULL, 0, "Output:", 3 },
	{ "output", 'o', "FILE", 0, "Write here (default: " DEFAULT_PATH "); - is standard output",
	  0 },
	{ "compress", 'z', NULL, 0, "Compress the file with zstd", 0 },
	{ "quiet", 'q', NULL, 0, "Print only warnings and errors", 0 },
	{},
};

static const struct argp record_argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[[--] COMMAND [ARGUMENT...]]",
	.doc = "Record where threads run and where they wait, for sbmon report or perf report."
	       "\vExamples:\n"
	       "  sbmon record --off-cpu -p 1234 --duration 10\n"
	       "  sbmon record --off-cpu --wakers -e dummy -- make\n"
	       "  sbmon record -g -F 499 -G system.slice",
	.children =
		(const struct argp_child[]){
			{ &target_argp, 0, "Target:", 4 },
			{ &run_argp, 0, "Run:", 5 },
			{},
		},
};

static int on_event(const struct sbmon_event *event, void *context)
{
	struct record *record = context;

	if (event->kind == SBMON_TIMES)
		record->threads++;
	else if (event->sample->state == SBMON_RUNNING)
		record->samples++;
	else
		record->waits++;
	return 0;
}

static void summarize(struct record *record)
{
	const char *path =
		strcmp(record->run.save.path, "-") ? record->run.save.path : "standard output";

	losses_warn(&record->losses);
	if (record->quiet)
		return;
	if (record->profile.flags & SBMON_PROFILE_OFF_CPU)
		complain("wrote %" PRIu64 " off-CPU and %" PRIu64 " on-CPU samples of %" PRIu64
			 " thread%s to %s",
			 record->waits, record->samples, record->threads, plural(record->threads),
			 path);
	else
		complain("wrote %" PRIu64 " samples to %s", record->samples, path);
}

static int configure(struct sbmon *mon, struct record *record)
{
	int result = sbmon_profile(mon, &record->profile);

	if (result >= 0)
		result = sbmon_subscribe(mon, SBMON_SAMPLE | SBMON_TIMES, on_event, record);
	if (result >= 0)
		result = losses_subscribe(&record->losses, mon);
	return result < 0 ? complain_sbmon(result) : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
	struct record record = { .run.save.path = DEFAULT_PATH,
				 .profile.size = sizeof(record.profile) };
	const struct sbmon_target *target = &record.run.target;
	struct sbmon *mon;
	int status;

	argp_parse(&record_argp, argc, argv, ARGP_IN_ORDER, NULL, &record);
	/* What a pattern adopts has stacks only from when its record is read. */
	if (!record.profile.flags || !(target->comm || target->cgroups))
		record.run.opts.latency_ms = LATENCY_MS;
	if (!record.profile.flags)
		record.run.opts.flags |= SBMON_OPT_BPF_OPTIONAL;
	status = run_new(&mon, &record.run) ?: configure(mon, &record) ?: run_start(mon);
	if (!status) {
		if (!kernel_has_names())
			complain(
				"warning: kernel functions will have no names: " KERNEL_NAMES_REMEDY);
		if (!record.quiet && !target->command && !record.run.opts.duration_ms)
			complain("recording until Ctrl-C");
		status = run_wait(mon);
		if (!sbmon_wait(mon))
			summarize(&record);
	}
	sbmon_free(mon);
	return status;
}

static const struct command record_command = {
	.name = "record",
	.summary = "record where threads run and wait, into perf.data",
	.run = run,
};
COMMAND(record_command);
