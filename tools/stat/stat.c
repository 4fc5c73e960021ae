// SPDX-License-Identifier: GPL-2.0-only
/* sbmon stat: one handle for each run, and one aggregate for them all. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "format.h"
#include "losses.h"
#include "options.h"

/* A file can ask for a reading of all rows with a few bytes. */
#define MAX_UNPRINTED_VALUES (1 << 24)

struct stat_run {
	struct stat_options options;
	struct printer printer;
	struct aggregate totals;
	struct sbmon *mon;
	uint64_t intervals; /* of this run */
	uint64_t unprinted; /* values of readings that are neither intervals nor the last */
	bool has_read;
	bool cut_short; /* by --timeout or --interval-count */
	struct losses losses;
};

static void print_date(struct out *out, const struct sbmon_event *event)
{
	time_t began =
		(time_t)(((uint64_t)event->wall_ns - event->counts->elapsed_ns) / NSEC_PER_SEC) +
		event->utc_offset;
	struct tm local;
	char date[64];

	if (gmtime_r(&began, &local) && strftime(date, sizeof(date), "%a %b %e %T %Y", &local))
		out_printf(out, "# started on %s\n\n", date);
}

static int print_interval(struct stat_run *stat, const struct sbmon_counts *counts,
			  unsigned int flags)
{
	struct aggregate aggregate = {};
	int error = aggregate_add(&aggregate, counts, flags | AGGREGATE_DELTAS);

	if (!error)
		print_aggregate(&stat->printer, &aggregate, &counts->elapsed_ns);
	aggregate_release(&aggregate);
	if (++stat->intervals == stat->options.interval_count && !stat->options.run.opts.input) {
		stat->cut_short = true;
		sbmon_request_stop(stat->mon);
	}
	error = error ?: out_flush(stat->printer.out);
	/* Such a run may never end. */
	losses_warn(&stat->losses);
	return error;
}

static int on_counts(const struct sbmon_event *event, void *context)
{
	struct stat_run *stat = context;
	const struct stat_options *options = &stat->options;
	const struct sbmon_counts *counts = event->counts;
	unsigned int flags = options->unscaled ? AGGREGATE_UNSCALED : 0;
	int error = 0;

	if (!counts->periodic && !counts->last)
		stat->unprinted += counts->nr_rows * counts->nr_counters;
	if (stat->unprinted > MAX_UNPRINTED_VALUES) {
		complain("the file has over %d values in readings outside any interval",
			 MAX_UNPRINTED_VALUES);
		return -ECANCELED;
	}
	if (!stat->has_read && options->path && stat->printer.format->dated)
		print_date(stat->printer.out, event);
	stat->has_read = true;
	if (counts->periodic &&
	    (!options->interval_count || stat->intervals < options->interval_count))
		error = print_interval(stat, counts, flags);
	if (!error && counts->last && (!counts->periodic || options->summary))
		error = aggregate_add(&stat->totals, counts, flags);
	return error;
}

static int configure(struct stat_run *stat)
{
	int result =
		stat->options.run.opts.input ? 0 : sbmon_count(stat->mon, &stat->options.count);

	if (result >= 0)
		result = sbmon_subscribe(stat->mon, SBMON_COUNTS, on_counts, stat);
	if (result >= 0)
		result = losses_subscribe(&stat->losses, stat->mon);
	return result < 0 ? complain_sbmon(result) : EXIT_SUCCESS;
}

static int open_printer(struct printer *printer, const struct stat_options *options)
{
	if (printer->out)
		return EXIT_SUCCESS;
	printer->format = options->json ? &stat_json : options->separator ? &stat_csv : &stat_table;
	printer->separator = options->separator;
	printer->out = out_open(options->path, options->fd, options->append ? OUTPUT_APPEND : 0);
	if (!printer->out || !json_init(&printer->json, printer->out))
		return EXIT_FAILURE;
	/* Intervals are printed by the thread that must keep emptying the accumulator. */
	return !options->run.opts.interval_ms || out_spool(printer->out) ? EXIT_SUCCESS :
									   EXIT_FAILURE;
}

/* Returns whether another run could follow. */
static bool run_once(struct stat_run *stat, int *status)
{
	const struct stat_options *options = &stat->options;
	bool ran;

	stat->intervals = 0;
	stat->cut_short = options->timeout;
	*status = run_new(&stat->mon, &options->run)		?:
			  configure(stat)			?:
			  open_printer(&stat->printer, options) ?:
								  run_start(stat->mon);
	ran = !*status;
	if (ran) {
		out_replace(stat->printer.out);
		*status = run_wait(stat->mon);
		ran = !sbmon_wait(stat->mon);
	}
	/* As in perf, ending the command on time is no failure. */
	if (stat->cut_short && *status == 128 + SIGTERM && !run_interrupted())
		*status = EXIT_SUCCESS;
	sbmon_free(stat->mon);
	return ran && !run_interrupted();
}

static int finish(struct stat_run *stat, int status)
{
	const char *input = stat->options.run.opts.input;
	int error;

	if (!stat->printer.out)
		return status;
	if (stat->totals.runs)
		print_aggregate(&stat->printer, &stat->totals, NULL);
	json_release(&stat->printer.json);
	error = out_close(stat->printer.out);
	losses_warn(&stat->losses);
	if (input && !status && !stat->has_read) {
		complain("%s holds no reading of counters: make one with sbmon stat --save", input);
		return EXIT_FAILURE;
	}
	return error == -ECANCELED ? EXIT_FAILURE : status;
}

static int run(int argc, char **argv)
{
	struct stat_run stat = {};
	int status;

	stat_parse_options(&stat.options, argc, argv);
	for (uint64_t runs = 1; run_once(&stat, &status) && runs != stat.options.repeat;)
		runs++;
	status = finish(&stat, status);
	aggregate_release(&stat.totals);
	return status;
}

static const struct command stat_command = {
	.name = "stat",
	.summary = "count events for tasks and cgroups",
	.run = run,
};
COMMAND(stat_command);
