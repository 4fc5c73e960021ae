// SPDX-License-Identifier: GPL-2.0-only
/* The syntax: lists, groups and modifiers. The names themselves are looked up elsewhere. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lookup.h"
#include "util.h"

#define DEVICES "/sys/bus/event_source/devices"
#define BLANKS " \t\r\n"
#define MAX_PRECISION 3

static bool is_modifier(const char *text)
{
	return *text && !text[strspn(text, EVENT_MODIFIERS)];
}

static void apply_modifiers(struct named_event *event, const char *letters, bool leads)
{
	struct perf_event_attr *attr = &event->attr;

	if (strpbrk(letters, "ukh")) {
		attr->exclude_user = !strchr(letters, 'u');
		attr->exclude_kernel = !strchr(letters, 'k');
		attr->exclude_hv = !strchr(letters, 'h');
	}
	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	}
	attr->exclude_idle |= !!strchr(letters, 'I');
	/* The kernel takes these two from a group's leader alone. */
	attr->pinned |= leads && strchr(letters, 'D');
	attr->exclusive |= leads && strchr(letters, 'e');
	for (const char *at = letters; (at = strpbrk(at, "pP")); at++)
		attr->precise_ip += attr->precise_ip < MAX_PRECISION;
	/* With "b", perf counts by BPF, as we always do. */
	event->plain &= !letters[strspn(letters, "b")];
}

/* "pmu/terms/modifiers" */
static int encode_terms(struct named_event *event, const char *devices, char *text,
			const char **modifiers)
{
	char typed[EVENT_NAME_MAX], *pmu, *terms;
	int result;

	snprintf(typed, sizeof(typed), "%s", text);
	pmu = strsep(&text, "/");
	terms = strsep(&text, "/");
	if (!text)
		return fail(-EINVAL, "the event '%s' lacks its closing slash: write %s/", typed,
			    typed);
	*modifiers = text + (*text == ':');
	if (**modifiers && !is_modifier(*modifiers))
		return fail(-EINVAL, "'%s' is no modifier of an event: use letters from %s",
			    *modifiers, EVENT_MODIFIERS);

	/* perf's own names take terms too, as in "cycles/period=1000/". */
	if (!generic_find(event, pmu))
		return sysfs_apply_terms(event, devices, pmu, terms);
	result = *pmu && *pmu != '.' ? sysfs_encode(event, devices, pmu, terms) : NOT_FOUND;
	return result == NOT_FOUND ? fail_unknown_event(devices, typed) : result;
}

/* "name:modifiers" */
static int encode_name(struct named_event *event, const char *devices, char *name,
		       const char **modifiers)
{
	char *colon = strrchr(name, ':');
	int result;

	if (colon && (!colon[1] || is_modifier(colon + 1))) {
		*colon = '\0';
		*modifiers = colon + 1;
	}
	result = generic_find(event, name);
	if (result == NOT_FOUND)
		result = sysfs_find(event, devices, name);
	if (result == NOT_FOUND)
		result = tracepoint_find(event, name);
	/* A vendor's names have colons too, and a user who may not read tracefs can have those. */
	if (result == NOT_FOUND)
		result = vendor_find(event, name);
	else if (result == -EACCES && !vendor_find(event, name))
		result = 0;
	return result == NOT_FOUND ? fail_unknown_event(devices, name) : result;
}

static int add_event(struct named_events *events, const char *typed, size_t length, size_t leader,
		     const char *group_modifiers)
{
	const char *devices = events->devices ?: DEVICES, *modifiers = "";
	char text[EVENT_NAME_MAX], letters[2 * EVENT_NAME_MAX];
	struct named_event *event;
	int error;

	while (strchr(BLANKS, typed[length - 1]))
		length--;
	if (length >= sizeof(text))
		return fail(-EINVAL, "the event '%.32s...' has over %d characters", typed,
			    EVENT_NAME_MAX - 1);
	if (events->count == EVENTS_MAX)
		return fail(-EINVAL, "there are over %d events: name fewer", EVENTS_MAX);
	if (array_reserve(&events->all, &events->capacity, events->count + 1, sizeof(*event)))
		return -ENOMEM;
	event = &events->all[events->count++];
	*event = (struct named_event){ .name = strndup(typed, length),
				       .leader = leader,
				       .scale = 1 };
	if (!event->name)
		return fail_no_memory();

	memcpy(text, event->name, length + 1);
	error = strchr(text, '/') ? encode_terms(event, devices, text, &modifiers) :
				    encode_name(event, devices, text, &modifiers);
	if (error)
		return error;
	snprintf(letters, sizeof(letters), "%s%s", modifiers, group_modifiers);
	apply_modifiers(event, letters, leader == events->count - 1);
	event->attr.size = sizeof(event->attr);
	return 0;
}

/* Up to a comma that is not among a PMU's terms, or a brace. */
static size_t event_length(const char *text)
{
	bool in_terms = false;
	size_t length;

	for (length = 0; text[length] && !strchr(in_terms ? "{}" : "{},", text[length]); length++)
		in_terms ^= text[length] == '/';
	return length;
}

static const char *skip_separators(const char *text)
{
	return text + strspn(text, BLANKS ",");
}

static int fail_braces(const char *text)
{
	return fail(-EINVAL, "the braces at '%.64s' make no group: write {cycles,instructions}",
		    text);
}

/* Both of these step over what they parse. */
static int parse_event(struct named_events *events, const char **text, size_t leader,
		       const char *group_modifiers)
{
	const char *typed = *text;
	size_t length = event_length(typed);

	if (!length || typed[length] == '{')
		return fail_braces(typed);
	*text += length;
	return add_event(events, typed, length, leader, group_modifiers);
}

static int parse_group(struct named_events *events, const char **text)
{
	const char *at = skip_separators(*text + 1), *close = strchr(at, '}');
	char modifiers[EVENT_NAME_MAX];
	size_t leader = events->count, length;
	int error = 0;

	if (!close || close == at || memchr(at, '{', close - at))
		return fail_braces(*text);
	length = strcspn(close + 1, BLANKS ",");
	snprintf(modifiers, sizeof(modifiers), "%.*s", (int)length, close + 1);
	if (length && (*modifiers != ':' || !is_modifier(modifiers + 1)))
		return fail(-EINVAL,
			    "'%s' is no modifier of a group: use a colon, and letters from %s",
			    modifiers, EVENT_MODIFIERS);
	for (; !error && at < close; at = skip_separators(at))
		error = parse_event(events, &at, leader, modifiers + !!length);
	*text = close + 1 + length;
	return error;
}

int events_parse(struct named_events *events, const char *list)
{
	int error = 0;

	list = skip_separators(list);
	if (!*list)
		return fail(-EINVAL, "the list of events is empty: name one, such as task-clock");
	for (; !error && *list; list = skip_separators(list))
		error = *list == '{' ? parse_group(events, &list) :
				       parse_event(events, &list, events->count, "");
	return error;
}

void events_release(struct named_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		free(events->all[i].name);
		numbers_release(&events->all[i].cpus);
	}
	free(events->all);
	*events = (struct named_events){};
}
