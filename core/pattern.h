/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_PATTERN_H
#define CORE_PATTERN_H

#include <stdbool.h>
#include <stddef.h>

/* Matches a whole name, either to the letter or as a regular expression. */
struct pattern {
	char *text;
	struct regex *regex; /* NULL if it matches only its own text */
	bool has_matched;    /* in patterns_match() */
};

struct patterns {
	struct pattern **all;
	size_t count, capacity;
};

int patterns_add(struct patterns *patterns, const char *text);
/* Cgroup patterns and paths are compared without doubled or outer slashes, and without ".". */
int patterns_parse_cgroups(struct patterns *patterns, const char *list);
bool pattern_match_cgroup(const struct pattern *pattern, const char *path);
bool patterns_match(const struct patterns *patterns, const char *name);
bool patterns_match_cgroup(const struct patterns *patterns, const char *path);
/* The text of the first that has never matched; NULL if all have. */
const char *patterns_unmatched(const struct patterns *patterns);
void patterns_release(struct patterns *patterns);

#endif
