// SPDX-License-Identifier: GPL-2.0-only
/* What the user may have meant by a name that is unknown. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "lookup.h"
#include "util.h"

#define MAX_SUGGESTIONS 3

struct nearest {
	const char *typed;
	size_t distance; /* of the names below; at first, the most that is still near */
	int count;
	char names[MAX_SUGGESTIONS * (EVENT_NAME_MAX + 8)];
};

/* Levenshtein's, whatever the case. */
static size_t edit_distance(const char *from, const char *to)
{
	size_t row[EVENT_NAME_MAX + 1], length = strnlen(to, EVENT_NAME_MAX);

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *from; from++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t replaced = diagonal + (tolower((unsigned char)*from) !=
						      tolower((unsigned char)to[i - 1]));

			diagonal = row[i];
			row[i] = MIN(replaced, MIN(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

static void consider(const char *name, void *context)
{
	struct nearest *nearest = context;
	size_t distance = edit_distance(nearest->typed, name), used;

	/* A name that was cut short is as near as one with a slip in it. */
	if (strlen(nearest->typed) > 3 && strcasestr(name, nearest->typed))
		distance = MIN(distance, 2);
	if (distance < nearest->distance) {
		nearest->distance = distance;
		nearest->count = 0;
		nearest->names[0] = '\0';
	}
	if (distance > nearest->distance || nearest->count == MAX_SUGGESTIONS)
		return;
	used = strlen(nearest->names);
	snprintf(nearest->names + used, sizeof(nearest->names) - used, "%s'%s'",
		 nearest->count++ ? " or " : "", name);
}

int fail_unknown_event(const char *devices, const char *name)
{
	struct nearest nearest = { .typed = name, .distance = MIN(1 + strlen(name) / 4, 4) };

	generic_list(consider, &nearest);
	sysfs_list(devices, consider, &nearest);
	vendor_list(consider, &nearest);
	/* A known name with a bad ending is near to that name. */
	if (nearest.count && !strchr(name, ':'))
		return fail(-EINVAL, "there is no event '%s': did you mean %s?", name,
			    nearest.names);
	if (strchr(name, ':'))
		return fail(
			-EINVAL,
			"there is no event '%s': a modifier is made of %s, and a tracepoint needs tracefs at /sys/kernel/tracing",
			name, EVENT_MODIFIERS);
	return fail(
		-EINVAL,
		"there is no event '%s': try task-clock, cs, faults, cycles or PMU/EVENT/%s", name,
		vendor_has_names() ? "" :
				     ", or install " VENDOR_LIBRARY " for this processor's own");
}
