// SPDX-License-Identifier: GPL-2.0-only
/* sbmon report: reads a recording, adds it up, and hands it to a format. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "format.h"
#include "run.h"

#define MAX_DEBUG_DIRS 16

/* The linker gathers each FORMAT() between these. */
extern const struct report_format *const __start_sbmon_formats[], *const __stop_sbmon_formats[];

#define FORMATS __start_sbmon_formats
#define NR_FORMATS ((size_t)(__stop_sbmon_formats - __start_sbmon_formats))

enum {
	OPTION_FORMAT = 0x100,
	OPTION_STDIO,
	OPTION_LINES,
	OPTION_NO_LINES,
	OPTION_LIMIT,
	OPTION_DEBUG_DIR
};

struct options {
	const char *input, *output;
	const struct report_format *format;
	struct filter filter;
	uint32_t more_details, fewer_details;
	size_t limit;
	bool verbose;
	const char *debug_dirs[MAX_DEBUG_DIRS + 2]; /* then perf's cache, and NULL */
	size_t nr_debug_dirs;
};

static const char *format_names(void)
{
	static char names[256];
	size_t length = 0;

	for (size_t i = 0; i < NR_FORMATS; i++)
		length += snprintf(names + length, sizeof(names) - length, "%s%s",
				   length ? ", " : "", FORMATS[i]->name);
	return names;
}

static const struct report_format *format_named(struct argp_state *state, const char *name)
{
	for (size_t i = 0; i < NR_FORMATS; i++)
		if (!strcasecmp(FORMATS[i]->name, name))
			return FORMATS[i];
	argp_error(state, "there is no format '%s': choose from %s", name, format_names());
	return NULL;
}

static const struct report_format *format_of_file(const char *path)
{
	size_t length = strlen(path);

	for (size_t i = 0; i < NR_FORMATS; i++)
		for (const char *const *ending = FORMATS[i]->endings; ending && *ending; ending++)
			if (length >= strlen(*ending) &&
			    !strcasecmp(path + length - strlen(*ending), *ending))
				return FORMATS[i];
	return NULL;
}

static void settle(struct argp_state *state, struct options *options)
{
	options->input = options->input ?: "perf.data";
	if (options->output && !strcmp(options->output, "-"))
		options->output = NULL;
	if (!options->format && options->output)
		options->format = format_of_file(options->output);
	options->format = options->format ?: format_named(state, "text");

	if (options->format && options->format->binary && !options->output && isatty(STDOUT_FILENO))
		argp_error(state, "%s is not for a terminal: name a file with -o",
			   options->format->name);
}

static void add_debug_dir(struct argp_state *state, struct options *options, const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISDIR(status.st_mode))
		argp_error(state, "--debug-dir takes a directory, and '%s' is none", path);
	else if (options->nr_debug_dirs == MAX_DEBUG_DIRS)
		argp_error(state, "there can be at most %d of --debug-dir", MAX_DEBUG_DIRS);
	else
		options->debug_dirs[options->nr_debug_dirs++] = path;
}

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->filter;
		break;
	case 'i':
	case ARGP_KEY_ARG:
		if (options->input)
			argp_error(state, "a report is of one file, and '%s' is a second", value);
		options->input = value;
		break;
	case 'o':
		options->output = value;
		break;
	case OPTION_FORMAT:
	case OPTION_STDIO:
		options->format = format_named(state, value ?: "text");
		break;
	case OPTION_LINES:
	case OPTION_NO_LINES:
		options->more_details = key == OPTION_LINES ? DETAIL_LINES : 0;
		options->fewer_details = key == OPTION_LINES ? 0 : DETAIL_LINES;
		break;
	case OPTION_LIMIT:
		options->limit = parse_number("--limit", value, 0, UINT32_MAX) ?: SIZE_MAX;
		break;
	case 'v':
		options->verbose = true;
		break;
	case OPTION_DEBUG_DIR:
		add_debug_dir(state, options, value);
		break;
	case ARGP_KEY_END:
		settle(state, options);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static char *list_formats(int key, const char *text, void *input)
{
	char *listed;

	if (key == OPTION_FORMAT && asprintf(&listed, "One of %s %s", format_names(), text) >= 0)
		return listed;
	return (char *)text;
}

static const struct argp_option option_list[] = {
	{ "input", 'i', "FILE", 0, "Read this recording (default: perf.data; - is standard input)",
	  0 },
	{ "output", 'o', "FILE", 0, "Write to this file", 0 },
	{ "format", OPTION_FORMAT, "FORMAT", 0, "(default: by the ending of -o, or else text)", 0 },
	{ "stdio", OPTION_STDIO, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "limit", OPTION_LIMIT, "N", 0, "In text, show this many threads and stacks; 0 is all",
	  0 },
	{ "verbose", 'v', NULL, 0, "In text, show every frame, with its binary and file", 0 },
	{ "lines", OPTION_LINES, NULL, 0,
	  "Tell source lines and inlined functions apart everywhere", 0 },
	{ "no-lines", OPTION_NO_LINES, NULL, 0, "Add stacks up by function alone", 0 },
	{ "debug-dir", OPTION_DEBUG_DIR, "DIR", 0, "Look here too for binaries and debug files",
	  0 },
	{},
};

static const struct argp parser = {
	.options = option_list,
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Show where the time went, from a recording by sbmon or perf."
	       "\vExamples:\n"
	       "  sbmon report --comm postgres --state blocked\n"
	       "  sbmon report -i night.data -o flame.svg",
	.children = (const struct argp_child[]){ { &filter_argp, 0, "Filters:", 1 }, {} },
	.help_filter = list_formats,
};

/* The output is opened last, so that a bad recording does not cost an earlier report. */
static int write_report(struct report *report, const struct options *options)
{
	struct out *out = out_open(options->output, STDOUT_FILENO, 0);
	bool written;
	int error;

	if (!out)
		return EXIT_FAILURE;
	out_replace(out);
	if (!report->entries.count)
		complain(report->recording->samples ?
				 "no sample of %s passes the filters" :
				 "%s has no samples: make it with \"sbmon record\"",
			 options->input);
	written = options->format->write(report, out);
	error = out_close(out);
	return written && (!error || error == -EPIPE) ? 0 : EXIT_FAILURE;
}

static int run_report(int argc, char **argv)
{
	struct options options = {};
	struct recording recording = { .filter = &options.filter };
	struct report report = { .recording = &recording };
	const char *home = getenv("HOME");
	char cache[PATH_MAX];
	int status;

	argp_parse(&parser, argc, argv, 0, NULL, &options);
	if (home) {
		snprintf(cache, sizeof(cache), "%s/.debug", home);
		options.debug_dirs[options.nr_debug_dirs] = cache;
	}
	recording.path = options.input;
	report.details = (options.format->details | options.more_details) & ~options.fewer_details;
	report.limit = options.limit;
	report.verbose = options.verbose;

	status = run_spares_input(options.input, options.output) ? 0 : EXIT_USAGE;
	status = status ?: recording_read(&recording, options.debug_dirs);
	status = status ?: recording_weigh(&recording);
	status = status ?: report_build(&report) ?: write_report(&report, &options);
	report_release(&report);
	recording_release(&recording);
	filter_release(&options.filter);
	return status;
}

static const struct command report_command = {
	.name = "report",
	.summary = "show where the time of a recording went",
	.run = run_report,
};
COMMAND(report_command);
