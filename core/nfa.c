// SPDX-License-Identifier: GPL-2.0-only
/* Thompson's construction. PCRE2 has checked the syntax, and says which bytes an atom matches. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "nfa.h"
#include "util.h"

#define MAX_EDGES (1 << 17)
#define CASELESS "(?i)"
#define UNBOUNDED (-1L)

/* Each function below reads on from `at`, starts at the node @from, and returns its last node. */
struct parser {
	struct nfa *nfa;
	const char *at;
	bool caseless;
	int depth;
	int error; /* -ENOTSUP gives up on this expression only */
};

static void give_up(struct parser *parser, int error)
{
	parser->error = parser->error ?: error;
}

static uint32_t new_node(struct parser *parser)
{
	return parser->nfa->nr_nodes++;
}

static uint32_t add_edge(struct parser *parser, uint32_t from, uint32_t to, struct byte_set bytes)
{
	struct nfa *nfa = parser->nfa;

	if (nfa->nr_edges == MAX_EDGES)
		give_up(parser, -ENOTSUP);
	else if (array_reserve(&nfa->edges, &nfa->capacity, nfa->nr_edges + 1, sizeof(*nfa->edges)))
		give_up(parser, -ENOMEM);
	else
		nfa->edges[nfa->nr_edges++] = (struct nfa_edge){ from, to, bytes };
	return to;
}

static uint32_t join(struct parser *parser, uint32_t from, uint32_t to)
{
	return add_edge(parser, from, to, (struct byte_set){});
}

static bool skip(struct parser *parser, const char *text)
{
	bool found = starts_with(parser->at, text);

	parser->at += found ? strlen(text) : 0;
	return found;
}

static uint32_t literal(struct parser *parser, uint32_t from)
{
	uint8_t byte = *parser->at++;
	struct byte_set set = {};

	set.bits[byte / 8] = 1 << byte % 8;
	return add_edge(parser, from, new_node(parser), set);
}

/* An atom of @length characters that matches one byte. */
static uint32_t one_of(struct parser *parser, uint32_t from, size_t length)
{
	struct patterns atom = {};
	struct byte_set set = {};
	char *text;

	if (asprintf(&text, "(?%s:%.*s)", parser->caseless ? "i" : "", (int)length, parser->at) <
	    0) {
		give_up(parser, fail_no_memory());
		return from;
	}
	give_up(parser, patterns_add(&atom, text));
	for (int byte = 1; byte <= UINT8_MAX; byte++)
		set.bits[byte / 8] |= patterns_match(&atom, (char[]){ (char)byte, 0 }) << byte % 8;
	patterns_release(&atom);
	free(text);
	parser->at += length;
	/* No name holds a NUL, and this keeps the set from being empty. */
	set.bits[0] |= 1;
	return add_edge(parser, from, new_node(parser), set);
}

static size_t class_length(const char *class)
{
	const char *at = class + 1 + (class[1] == '^');

	for (at += *at == ']'; *at && *at != ']'; at++) {
		int named = 0;

		sscanf(at, "[:%*[a-z^]:]%n", &named);
		at += named ? named - 1 : *at == '\\' && at[1];
	}
	return at - class + (*at != '\0');
}

static uint32_t alternatives(struct parser *parser, uint32_t from);

/* NOLINTNEXTLINE(misc-no-recursion): PCRE2 limits the nesting */
static uint32_t atom(struct parser *parser, uint32_t from)
{
	const char *at = parser->at;

	if (skip(parser, "(?:") || skip(parser, "(")) {
		parser->depth++;
		from = alternatives(parser, from);
		parser->depth--;
		skip(parser, ")");
		return from;
	}
	if (*at == '[')
		return one_of(parser, from, class_length(at));
	/* As in pattern.c, this is the backslash that systemd writes into names. */
	if (starts_with(at, "\\x"))
		return literal(parser, from);
	if (*at == '\\' && (ispunct((uint8_t)at[1]) || strchr("dDsSwW", at[1])))
		return one_of(parser, from, 2);
	if (!strchr("\\?*+{^$", *at))
		return *at == '.' || parser->caseless ? one_of(parser, from, 1) :
							literal(parser, from);
	give_up(parser, -ENOTSUP);
	return from;
}

static void read_counts(struct parser *parser, long *least, long *most)
{
	const char *before = parser->at;
	char *end;

	*least = *most = 1;
	if (*before && strchr("?*+", *before)) {
		*least = *before == '+';
		*most = *before == '?' ? 1 : UNBOUNDED;
		parser->at++;
	} else if (*before == '{' && isdigit((uint8_t)before[1])) {
		*least = *most = strtol(before + 1, &end, 10);
		if (*end == ',')
			*most = isdigit((uint8_t)(*++end)) ? strtol(end, &end, 10) : UNBOUNDED;
		parser->at = *end == '}' ? end + 1 : before;
	}
	/* A lazy repeat matches the same whole names. */
	if (parser->at != before)
		skip(parser, "?");
}

/* The atom is read again for each copy that the counts call for. */
/* NOLINTNEXTLINE(misc-no-recursion): PCRE2 limits the nesting */
static uint32_t repeat(struct parser *parser, uint32_t from)
{
	const char *text = parser->at, *after;
	uint32_t first = new_node(parser), last = atom(parser, first), to = new_node(parser);
	long least, most;

	read_counts(parser, &least, &most);
	after = parser->at;
	for (long i = 0; !parser->error && i < (most == UNBOUNDED ? MAX(least, 1) : most); i++) {
		if (i) {
			parser->at = text;
			first = new_node(parser);
			last = atom(parser, first);
		}
		if (i >= least)
			join(parser, from, to);
		join(parser, from, first);
		from = last;
	}
	if (most == UNBOUNDED)
		join(parser, last, first);
	parser->at = after;
	return join(parser, from, to);
}

/* NOLINTNEXTLINE(misc-no-recursion): PCRE2 limits the nesting */
static uint32_t sequence(struct parser *parser, uint32_t from)
{
	if (!parser->depth)
		skip(parser, "^");
	while (!parser->error && !strchr("|)", *parser->at))
		if (!parser->depth && *parser->at == '$' && strchr("|", parser->at[1]))
			parser->at++;
		else
			from = repeat(parser, from);
	return from;
}

/* NOLINTNEXTLINE(misc-no-recursion): PCRE2 limits the nesting */
static uint32_t alternatives(struct parser *parser, uint32_t from)
{
	uint32_t to = new_node(parser);

	do
		join(parser, sequence(parser, from), to);
	while (!parser->error && skip(parser, "|"));
	return to;
}

static uint32_t expression(struct parser *parser, uint32_t from)
{
	/* These quote what follows them, even in a class. */
	if (strstr(parser->at, "\\Q") || strstr(parser->at, "\\E") || strstr(parser->at, "\\c"))
		give_up(parser, -ENOTSUP);
	parser->caseless = skip(parser, CASELESS);
	return alternatives(parser, from);
}

static uint32_t text(struct parser *parser, uint32_t from)
{
	while (*parser->at)
		from = literal(parser, from);
	return from;
}

static int add(struct nfa *nfa, const char *source, uint32_t (*parse)(struct parser *, uint32_t))
{
	struct parser parser = { .nfa = nfa, .at = source };
	size_t before = nfa->nr_edges;

	join(&parser, parse(&parser, NFA_START), NFA_ACCEPT);
	if (parser.error)
		nfa->nr_edges = before;
	return parser.error == -ENOMEM ? -ENOMEM : 0;
}

int nfa_build(struct nfa *nfa, const struct patterns *patterns)
{
	int error = 0;

	*nfa = (struct nfa){ .nr_nodes = NFA_ACCEPT + 1 };
	for (size_t i = 0; !error && i < patterns->count; i++) {
		error = add(nfa, patterns->all[i]->text, text);
		if (!error && patterns->all[i]->regex)
			error = add(nfa, patterns->all[i]->text, expression);
	}
	return error;
}
