// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "list.h"
#include "pattern.h"
#include "util.h"

/* Patterns come from dumps too. The C library's regcomp() can be made to take for ever. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define MAX_STEPS 1000000
#define MAX_MATCH_KIB 4096

struct regex {
	pcre2_code *code;
	pcre2_match_data *match;
	pcre2_match_context *limits;
};

static bool is_regex(const char *text)
{
	/* These are the dot in "system.slice", and the "\x2d" that systemd writes into names. */
	for (const char *at = text; (at = strpbrk(at, "*+?|[({^$\\")); at++)
		if (strncmp(at, "\\x", 2) != 0)
			return true;
	return false;
}

/* Our own backslash before systemd's. The caller frees the result. */
static char *quote_escapes(const char *text)
{
	char *quoted = malloc(2 * strlen(text) + 1), *to = quoted;

	for (; to && *text; text++) {
		*to++ = *text;
		if (*text == '\\' && text[1] == 'x')
			*to++ = '\\';
		else if (*text == '\\' && text[1])
			*to++ = *++text;
	}
	if (to)
		*to = '\0';
	return quoted;
}

static int compile(struct pattern *pattern)
{
	const uint32_t options =
		PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_NEVER_UTF;
	struct regex *regex = pattern->regex = calloc(1, sizeof(*regex));
	char *quoted = regex ? quote_escapes(pattern->text) : NULL;
	PCRE2_UCHAR reason[128];
	PCRE2_SIZE offset;
	int error;

	if (!quoted)
		return fail_no_memory();
	regex->code = pcre2_compile((PCRE2_SPTR)quoted, PCRE2_ZERO_TERMINATED, options, &error,
				    &offset, NULL);
	free(quoted);
	if (!regex->code) {
		pcre2_get_error_message(error, reason, sizeof(reason));
		return fail(
			-EINVAL,
			"'%.100s' is not a regular expression (%s): write .* for any text, and \\ before a special character",
			pattern->text, reason);
	}
	regex->match = pcre2_match_data_create(1, NULL);
	regex->limits = pcre2_match_context_create(NULL);
	if (!regex->match || !regex->limits)
		return fail_no_memory();
	pcre2_set_match_limit(regex->limits, MAX_STEPS);
	pcre2_set_heap_limit(regex->limits, MAX_MATCH_KIB);
	return 0;
}

static void pattern_free(struct pattern *pattern)
{
	if (pattern->regex) {
		pcre2_code_free(pattern->regex->code);
		pcre2_match_data_free(pattern->regex->match);
		pcre2_match_context_free(pattern->regex->limits);
	}
	free(pattern->regex);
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
	if (!pattern->text)
		error = fail_no_memory();
	else
		error = is_regex(pattern->text) ? compile(pattern) : 0;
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

/* As the kernel reads a path. In a regular expression, only a first dot can be a folder. */
static size_t normalize_path(char *to, const char *from)
{
	bool literal = !is_regex(from);
	size_t used = 0;

	for (size_t length; *(from += strspn(from, "/")); from += length) {
		length = strcspn(from, "/");
		if (length == 1 && *from == '.' && (literal || !used))
			continue;
		if (literal && length == 2 && !strncmp(from, "..", 2)) {
			while (used && to[--used] != '/')
				continue;
			continue;
		}
		if (used)
			to[used++] = '/';
		memcpy(to + used, from, length);
		used += length;
	}
	return used;
}

static int add_cgroup(const char *item, void *patterns)
{
	char *path = malloc(strlen(item) + 1);
	int error;

	if (!path)
		return fail_no_memory();
	error = add(patterns, path, normalize_path(path, item + (starts_with(item, "^/") ? 2 : 0)));
	free(path);
	return error;
}

int patterns_parse_cgroups(struct patterns *patterns, const char *list)
{
	return list_split(list, add_cgroup, patterns);
}

static bool pattern_match(const struct pattern *pattern, const char *name)
{
	const struct regex *regex = pattern->regex;

	if (!strcmp(pattern->text, name))
		return true;
	return regex && pcre2_match(regex->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
				    regex->match, regex->limits) >= 0;
}

bool pattern_match_cgroup(const struct pattern *pattern, const char *path)
{
	return pattern_match(pattern, path + (*path == '/'));
}

bool patterns_match(const struct patterns *patterns, const char *name)
{
	bool any = false;

	for (size_t i = 0; i < patterns->count; i++) {
		struct pattern *pattern = patterns->all[i];

		if (!(any && pattern->has_matched) && pattern_match(pattern, name))
			any = pattern->has_matched = true;
	}
	return any;
}

const char *patterns_unmatched(const struct patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		if (!patterns->all[i]->has_matched)
			return patterns->all[i]->text;
	return NULL;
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
