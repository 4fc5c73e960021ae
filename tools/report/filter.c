// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "filter.h"
#include "run.h"

#define BIT(state) (1U << (state))
#define ANY_BLOCKED (BIT(SBMON_INTERRUPTIBLE) | BIT(SBMON_UNINTERRUPTIBLE) | BIT(SBMON_BLOCKED))

enum {
	OPTION_FUNCTION = 0x200,
	OPTION_STATE
};

/* The states themselves come first, in their order. */
static const struct {
	const char *name, *alias;
	uint32_t states;
} state_names[] = {
	{ "running", "on-cpu", BIT(SBMON_RUNNING) },
	{ "runnable", "runnable", BIT(SBMON_RUNNABLE) },
	{ "interruptible", "S", BIT(SBMON_INTERRUPTIBLE) },
	{ "uninterruptible", "D", BIT(SBMON_UNINTERRUPTIBLE) },
	{ "blocked", "blocked", ANY_BLOCKED },
	{ "off-cpu", "waiting", ANY_BLOCKED | BIT(SBMON_RUNNABLE) },
};

const char *state_name(enum sbmon_state state)
{
	return state_names[state].name;
}

static void add_state(struct argp_state *state, struct filter *filter, const char *item)
{
	for (size_t i = 0; i < sizeof(state_names) / sizeof(*state_names); i++)
		if (!strcasecmp(item, state_names[i].name) ||
		    !strcasecmp(item, state_names[i].alias)) {
			filter->states |= state_names[i].states;
			return;
		}
	argp_error(
		state,
		"--state takes running, runnable, blocked, interruptible, uninterruptible or off-cpu, not '%s'",
		item);
}

static void add_id(struct set *ids, const char *option, const char *item)
{
	int32_t id = (int32_t)parse_number(option, item, 0, INT32_MAX);

	set_get(ids, &id, sizeof(id), 0);
}

static void parse_list(struct argp_state *state, int key, char *list)
{
	struct filter *filter = state->input;
	char *rest, *item = strtok_r(list, ", \t", &rest);

	if (!item)
		argp_error(state, "a list is empty");
	for (; item; item = strtok_r(NULL, ", \t", &rest))
		if (key == OPTION_STATE)
			add_state(state, filter, item);
		else if (key == 'p')
			add_id(&filter->pids, "--pid", item);
		else
			add_id(&filter->tids, "--tid", item);
}

struct pattern {
	pcre2_code *code;
	pcre2_match_data *match;
	char text[];
};

static void add_pattern(struct argp_state *state, struct set *patterns, const char *text,
			uint32_t anchors)
{
	struct pattern *pattern =
		set_get(patterns, text, strlen(text), offsetof(struct pattern, text));
	PCRE2_UCHAR reason[128];
	PCRE2_SIZE offset;
	int error;

	if (pattern->code)
		return;
	pattern->code =
		pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
			      anchors | PCRE2_DOTALL | PCRE2_NEVER_UTF, &error, &offset, NULL);
	if (!pattern->code) {
		pcre2_get_error_message(error, reason, sizeof(reason));
		argp_error(state, "'%s' is not a regular expression: %s", text, reason);
	}
	pattern->match = pcre2_match_data_create(1, NULL);
	if (!pattern->match)
		argp_failure(state, EXIT_FAILURE, 0, "out of memory");
}

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct filter *filter = state->input;

	switch (key) {
	case 'e':
		filter->event = value;
		return 0;
	case 'p':
	case 't':
	case OPTION_STATE:
		parse_list(state, key, value);
		return 0;
	case 'c':
		add_pattern(state, &filter->comms, value, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
		return 0;
	case OPTION_FUNCTION:
		add_pattern(state, &filter->functions, value, 0);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "event", 'e', "NAME", 0, "Only this event (default: off-CPU time and the first other)",
	  0 },
	{ "pid", 'p', "PID,...", 0, "Only these processes", 0 },
	{ "tid", 't', "TID,...", 0, "Only these threads", 0 },
	{ "comm", 'c', "REGEX", 0, "Only threads whose whole name matches", 0 },
	{ "function", OPTION_FUNCTION, "REGEX", 0,
	  "Only stacks through a function that has a match", 0 },
	{ "state", OPTION_STATE, "STATE,...", 0,
	  "Only running, runnable, blocked, interruptible, uninterruptible or off-cpu time", 0 },
	{},
};

const struct argp filter_argp = { .options = options, .parser = parse };

bool filter_has_thread(const struct filter *filter, int32_t pid, int32_t tid)
{
	return (!filter->pids.count && !filter->tids.count) ||
	       set_find(&filter->pids, &pid, sizeof(pid)) ||
	       set_find(&filter->tids, &tid, sizeof(tid));
}

/* A name such as "g++" or "(sd-pam)" also matches as it is typed. */
static bool matches(const struct set *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++) {
		const struct pattern *pattern = patterns->all[i];

		if (!strcmp(pattern->text, name) ||
		    pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
				pattern->match, NULL) >= 0)
			return true;
	}
	return !patterns->count;
}

bool filter_has_comm(const struct filter *filter, const char *comm)
{
	return matches(&filter->comms, comm);
}

bool filter_has_function(const struct filter *filter, const char *function)
{
	return matches(&filter->functions, function);
}

bool filter_has_state(const struct filter *filter, enum sbmon_state state)
{
	return !filter->states || filter->states & BIT(state);
}

static void release_patterns(struct set *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		struct pattern *pattern = patterns->all[i];

		pcre2_code_free(pattern->code);
		pcre2_match_data_free(pattern->match);
	}
	set_release(patterns);
}

void filter_release(struct filter *filter)
{
	set_release(&filter->pids);
	set_release(&filter->tids);
	release_patterns(&filter->comms);
	release_patterns(&filter->functions);
}
