// SPDX-License-Identifier: GPL-2.0-only
/* The options that live commands share. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "run.h"

#define MAX_SECONDS 1e9

enum {
	KEY_DURATION = 0x1000,
	KEY_COMM,
	KEY_TREE,
	KEY_NO_INHERIT,
	KEY_SAVE
};

static bool is_blank(const char *text)
{
	return !text[strspn(text, " \t\r\n")];
}

uint64_t parse_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
	char *end;
	uint64_t number = strtoull(text, &end, 10);

	if (end == text || !is_blank(end) || strchr(text, '-') || number < min || number > max) {
		complain("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			 option, min, max, text);
		exit(EXIT_USAGE);
	}
	return number;
}

double parse_time(const char *text, double bare_ns)
{
	static const struct {
		const char *suffix;
		double ns;
	} units[] = { { "ns", 1 },  { "us", 1e3 }, { "ms", 1e6 },
		      { "s", 1e9 }, { "m", 60e9 }, { "h", 3600e9 } };
	char *end;
	double number = strtod(text, &end);

	if (end == text)
		return NAN;
	end += strspn(end, " ");
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		size_t length = strlen(units[i].suffix);

		if (!strncasecmp(end, units[i].suffix, length) && is_blank(end + length))
			return number * units[i].ns;
	}
	return is_blank(end) ? number * bare_ns : NAN;
}

uint64_t parse_seconds_as_ms(const char *option, const char *text)
{
	double seconds = parse_time(text, 1e9) / 1e9;

	if (!(seconds >= 0.001 && seconds <= MAX_SECONDS)) {
		complain("%s takes seconds from 0.001 on, such as 2.5, 90s or 10m, not '%s'",
			 option, text);
		exit(EXIT_USAGE);
	}
	return (uint64_t)(seconds * 1000 + 0.5);
}

/* As in perf: a number of pages, or a size with B, K, M or G. */
static uint32_t parse_pages(char *text)
{
	static const char units[] = "BKMG";
	char *last = text + strlen(text) - !!*text;
	const char *unit = last > text ? strchr(units, toupper((unsigned char)*last)) : NULL;
	uint64_t page = getpagesize(), scale = unit ? 1ULL << 10 * (unit - units) : page;

	if (unit)
		*last = '\0';
	return (parse_number("-m", text, 1, (1ULL << 30) / scale) * scale + page - 1) / page;
}

static error_t parse_run(int key, char *value, struct argp_state *state)
{
	struct run_options *options = state->input;

	if (key == 'm')
		options->opts.ring_pages = parse_pages(value);
	else if (key == KEY_DURATION)
		options->opts.duration_ms = parse_seconds_as_ms("--duration", value);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp run_argp = {
	.parser = parse_run,
	.options =
		(const struct argp_option[]){
			{ "mmap-pages", 'm', "PAGES", 0,
			  "Size of each CPU's ring, in pages or as 8M", 0 },
			{ "duration", KEY_DURATION, "SECONDS", 0, "End the run after this long",
			  0 },
			{},
		},
};

void extend_list(const char **list, const char *more, char separator)
{
	static struct joined {
		struct joined *previous;
		char text[];
	} * all;
	struct joined *joined;
	size_t size;

	if (!*list) {
		*list = more;
		return;
	}
	size = strlen(*list) + strlen(more) + 2;
	joined = malloc(sizeof(*joined) + size);
	if (!joined) {
		complain("out of memory");
		exit(EXIT_FAILURE);
	}
	snprintf(joined->text, size, "%s%c%s", *list, separator, more);
	joined->previous = all;
	all = joined;
	*list = joined->text;
}

static error_t parse_target(int key, char *value, struct argp_state *state)
{
	struct sbmon_target *target = &((struct run_options *)state->input)->target;

	switch (key) {
	case 'a':
		target->flags |= SBMON_TARGET_ALL;
		break;
	case KEY_TREE:
		target->flags |= SBMON_TARGET_TREE;
		break;
	case KEY_NO_INHERIT:
		target->flags |= SBMON_TARGET_NO_INHERIT;
		break;
	case 'C':
		extend_list(&target->cpus, value, ',');
		break;
	case 'p':
		extend_list(&target->pids, value, ',');
		break;
	case 't':
		extend_list(&target->tids, value, ',');
		break;
	case 'G':
		extend_list(&target->cgroups, value, ',');
		break;
	case KEY_COMM:
		extend_list(&target->comm, value, '|');
		break;
	case ARGP_KEY_ARG:
		target->command = &state->argv[state->next - 1];
		state->next = state->argc;
		break;
	case ARGP_KEY_END:
		/* perf wants -a beside -G, so that is what people type. */
		if (target->cgroups)
			target->flags &= ~(uint64_t)SBMON_TARGET_ALL;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp target_argp = {
	.parser = parse_target,
	.options =
		(const struct argp_option[]){
			{ "all-cpus", 'a', NULL, 0,
			  "The whole machine (the default without a command)", 0 },
			{ "cpu", 'C', "LIST", 0, "These CPUs, such as 0,2-5", 0 },
			{ "pid", 'p', "PID,...", 0,
			  "These processes, and all that they fork from now on", 0 },
			{ "tree", KEY_TREE, NULL, 0, "With -p, their present descendants too", 0 },
			{ "tid", 't', "TID,...", 0, "Exactly these threads", 0 },
			{ "cgroup", 'G', "LIST", 0,
			  "These cgroups and their descendants: paths, or regular expressions that also match later ones",
			  0 },
			{ "comm", KEY_COMM, "REGEX", 0,
			  "Processes whose whole name matches, now or later, and what they fork",
			  0 },
			{ "no-inherit", KEY_NO_INHERIT, NULL, 0,
			  "Leave out new threads and children", 0 },
			{},
		},
};

static error_t parse_save(int key, char *value, struct argp_state *state)
{
	struct sbmon_save_opts *save = &((struct run_options *)state->input)->save;

	if (key == KEY_SAVE)
		save->path = value;
	else if (key == 'z')
		save->flags |= SBMON_SAVE_ZSTD;
	else if (key == ARGP_KEY_END && save->flags && !save->path)
		argp_error(state, "-z compresses a dump: add --save FILE");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp save_argp = {
	.parser = parse_save,
	.options =
		(const struct argp_option[]){
			{ "save", KEY_SAVE, "FILE", 0,
			  "Also write a dump; - streams it to standard output", 0 },
			{ "compress", 'z', NULL, 0, "Compress the dump with zstd", 0 },
			{},
		},
};
