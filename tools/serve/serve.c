// SPDX-License-Identifier: GPL-2.0-only
/* sbmon serve: the command line, and the course of a run. */
#include <errno.h>
#include <sbmon/count.h>
#include <sbmon/usage.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "address.h"
#include "command.h"
#include "metrics.h"
#include "run.h"
#include "server.h"

#define DEFAULT_EVENTS "context-switches,page-faults"
#define DEFAULT_MAX_SERIES 16384
#define DEFAULT_LINGER_MS 120000
#define DEFAULT_TIMEOUT_MS 10000
/* Each scrape takes its own reading. These only bound what an unloaded program takes with it. */
#define INTERVAL_MS 10000
#define LATENCY_MS 1000

enum {
	OPTION_LISTEN = 0x200,
	OPTION_CGROUPS,
	OPTION_MAX_SERIES,
	OPTION_LINGER,
	OPTION_TIMEOUT,
	OPTION_NO_PROGRAMS,
};

struct serve {
	struct run_options run;
	struct address address;
	const char *events, *cgroups;
	struct series_limits limits;
	uint64_t timeout_ms;
	bool no_programs;

	struct sbmon *mon;
	struct metrics metrics;
};

static const struct argp_option option_list[] = {
	{ "listen", OPTION_LISTEN, "HOST:PORT", 0,
	  "Where to listen (default: " DEFAULT_HOST ":" DEFAULT_PORT ")", 0 },
	{ "event", 'e', "EVENTS", 0,
	  "What to count in each cgroup, beside CPU time (default: " DEFAULT_EVENTS ")", 0 },
	{ "for-each-cgroup", OPTION_CGROUPS, "LIST", 0,
	  "The cgroups that get series, as paths or regular expressions (default: all)", 0 },
	{ "no-programs", OPTION_NO_PROGRAMS, NULL, 0,
	  "Leave out the series of each BPF program, which take CAP_SYS_ADMIN", 0 },
	{ "max-series", OPTION_MAX_SERIES, "COUNT", 0,
	  "How many cgroups, and how many programs, get series of their own (default: 16384)", 0 },
	{ "linger", OPTION_LINGER, "SECONDS", 0,
	  "How long a series outlives its cgroup or program (default: 120)", 0 },
	{ "timeout", OPTION_TIMEOUT, "SECONDS", 0, "How long a connection may last (default: 10)",
	  0 },
	{},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct serve *serve = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &serve->run;
		break;
	case OPTION_LISTEN:
		if (!address_parse(&serve->address, value))
			argp_error(
				state,
				"--listen takes HOST:PORT, such as 127.0.0.1:9841 or [::1]:9841, not '%s'",
				value);
		break;
	case 'e':
		serve->events = serve->events ?: CPU_EVENT;
		extend_list(&serve->events, value, ',');
		break;
	case OPTION_CGROUPS:
		extend_list(&serve->cgroups, value, ',');
		break;
	case OPTION_NO_PROGRAMS:
		serve->no_programs = true;
		break;
	case OPTION_MAX_SERIES:
		serve->limits.most = parse_number("--max-series", value, 1, 1000000);
		break;
	case OPTION_LINGER:
		serve->limits.linger_ns = parse_seconds_as_ms("--linger", value) * 1000000;
		break;
	case OPTION_TIMEOUT:
		serve->timeout_ms = parse_seconds_as_ms("--timeout", value);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static int request(struct serve *serve)
{
	struct sbmon_count_opts count = { .size = sizeof(count),
					  .events = serve->events ?: CPU_EVENT "," DEFAULT_EVENTS,
					  .cgroups = serve->cgroups,
					  .rows = SBMON_ROW_CGROUP,
					  .flags = SBMON_COUNT_FORGET };
	int error = sbmon_count(serve->mon, &count);

	if (!error && !serve->no_programs)
		error = sbmon_measure_bpf(serve->mon, NULL);
	error = error ?: metrics_subscribe(&serve->metrics, serve->mon);
	return error ? complain_sbmon(error) : 0;
}

static bool scrape(struct evbuffer *body, void *context)
{
	struct serve *serve = context;

	return !sbmon_tick(serve->mon) && metrics_write(&serve->metrics, body);
}

static int listen_and_serve(struct serve *serve)
{
	struct server_options options = { .listen_fd = address_listen(&serve->address),
					  .stop_fd = sbmon_done_fd(serve->mon),
					  .timeout_ms = serve->timeout_ms,
					  .scrape = scrape,
					  .context = serve };
	int status;

	if (options.listen_fd < 0)
		return EXIT_FAILURE;
	status = run_start(serve->mon);
	if (status) {
		close(options.listen_fd);
		if (!serve->no_programs && sbmon_wait(serve->mon) == -EPERM)
			complain("--no-programs does without the timing of BPF programs");
		return status;
	}
	/* The first reading tells which events cannot be counted. A failure ends the run. */
	sbmon_tick(serve->mon);
	complain("serving http://%s/metrics", address_text(&serve->address));
	status = server_run(&options) ? 0 : EXIT_FAILURE;
	sbmon_request_stop(serve->mon);
	return run_wait(serve->mon) ?: status;
}

static int serve_run(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &run_argp }, {} };
	static const struct argp argp = {
		.options = option_list,
		.parser = parse_option,
		.doc = "Serve the counters of cgroups, BPF programs and processes to Prometheus, at /metrics.\v"
		       "Examples:\n"
		       "  sbmon serve\n"
		       "  sbmon serve --listen 10.0.0.7:9841 -e cycles,instructions\n"
		       "  sbmon serve --for-each-cgroup '/system.slice/[^/]+' --no-programs",
		.children = children,
	};
	struct serve serve = { .address = { DEFAULT_HOST, DEFAULT_PORT },
			       .limits = { DEFAULT_MAX_SERIES, DEFAULT_LINGER_MS * 1000000ULL },
			       .timeout_ms = DEFAULT_TIMEOUT_MS };
	int status;

	argp_parse(&argp, argc, argv, 0, NULL, &serve);
	serve.run.opts.interval_ms = INTERVAL_MS;
	serve.run.opts.latency_ms = LATENCY_MS;
	metrics_init(&serve.metrics, serve.limits);
	status = run_new(&serve.mon, &serve.run);
	if (!status) {
		status = request(&serve) ?: listen_and_serve(&serve);
		sbmon_free(serve.mon);
	}
	metrics_release(&serve.metrics);
	return status;
}

static const struct command serve_command = {
	.name = "serve",
	.summary = "serve metrics to Prometheus",
	.run = serve_run,
};
COMMAND(serve_command);
