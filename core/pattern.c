// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "list.h"
#include "pattern.h"
#include "util.h"

/* regcomp() copies what is repeated, so it needs the product of the bounds, squared. */
#define MAX_EXPANSION 4096

static bool too_large(const char *text)
{
	size_t size = strlen(text);

	for (const char *at = text; size <= MAX_EXPANSION && (at = strpbrk(at, "{+")); at++) {
		unsigned long low, high = 0;
		char *end;

		if (*at == '+') {
			size *= at > text && strchr(")+*?}", at[-1]) ? 2 : 1;
			continue;
		}
		low = strtoul(at + 1, &end, 10);
		if (*end == ',')
			high = strtoul(end + 1, NULL, 10) ?: low + 1;
		if (high < low)
			high = low;
		if (high > MAX_EXPANSION)
			return true;
		/* A group is copied whole; anything else is one more atom each time. */
		size = at > text && strchr(")+*?}", at[-1]) ? size * (high ?: 1) : size + high;
	}
	return size > MAX_EXPANSION;
}

/* systemd writes "\x2d" into names, and back-references can take for ever to match. */
static bool is_regex(const char *text)
{
	for (const char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (at[1] == 'x' || isdigit((unsigned char)at[1]))
			return false;
	/* A dot alone is taken for the dot in "system.slice". */
	return strpbrk(text, "*+?|[({^$\\");
}

static int compile(struct pattern *pattern)
{
	char reason[128];
	int error;

	if (!is_regex(pattern->text))
		return 0;
	if (too_large(pattern->text))
		return fail(-EINVAL,
			    "the pattern '%.64s' expands to over %d characters: simplify it",
			    pattern->text, MAX_EXPANSION);
	error = regcomp(&pattern->regex, pattern->text, REG_EXTENDED);
	if (error) {
		regerror(error, &pattern->regex, reason, sizeof(reason));
		return fail(
			-EINVAL,
			"'%s' is not a regular expression (%s): write .* for any text, and \\ before a special character",
			pattern->text, reason);
	}
	pattern->is_regex = true;
	return 0;
}

static void pattern_free(struct pattern *pattern)
{
	if (pattern->is_regex)
		regfree(&pattern->regex);
	free(pattern->text);
	free(pattern);
}

static int add(struct patterns *patterns, const char *text, size_t length)
{
	struct pattern *pattern;
	int error;

	if (array_reserve(&patterns->all, &patterns->capacity, patterns->count + 1, sizeof(void *)))
		return -ENOMEM;
	pattern = calloc(1, sizeof(*pattern));
	if (!pattern)
		return fail_no_memory();
	pattern->text = strndup(text, length);
	error = pattern->text ? compile(pattern) : fail_no_memory();
	if (error)
		pattern_free(pattern);
	else
		patterns->all[patterns->count++] = pattern;
	return error;
}

int patterns_add(struct patterns *patterns, const char *text)
{
	return add(patterns, text, strlen(text));
}

static int add_cgroup(const char *item, void *patterns)
{
	size_t length;

	if (!strncmp(item, "^/", 2))
		item += 2;
	item += strspn(item, "/");
	for (length = strlen(item); length && item[length - 1] == '/';)
		length--;
	return add(patterns, item, length);
}

int patterns_parse_cgroups(struct patterns *patterns, const char *list)
{
	return list_split(list, add_cgroup, patterns);
}

bool pattern_match(const struct pattern *pattern, const char *name)
{
	regmatch_t match;

	if (!strcmp(pattern->text, name))
		return true;
	/* POSIX finds the longest match of those that start first. */
	return pattern->is_regex && !regexec(&pattern->regex, name, 1, &match, 0) && !match.rm_so &&
	       !name[match.rm_eo];
}

bool pattern_match_cgroup(const struct pattern *pattern, const char *path)
{
	return pattern_match(pattern, path + (*path == '/'));
}

bool patterns_match(const struct patterns *patterns, const char *name)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (pattern_match(patterns->all[i], name))
			return true;
	return false;
}

bool patterns_match_cgroup(const struct patterns *patterns, const char *path)
{
	return patterns_match(patterns, path + (*path == '/'));
}

void patterns_release(struct patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		pattern_free(patterns->all[i]);
	free(patterns->all);
	*patterns = (struct patterns){};
}
