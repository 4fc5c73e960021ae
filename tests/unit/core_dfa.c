// SPDX-License-Identifier: GPL-2.0-only
/* The kernel matches names with a table, which must agree with PCRE2. */
#include <stdlib.h>
#include <string.h>

#include "dfa.h"
#include "support/test.h"

#define PICK(choices) (choices)[rand_r(&seed) % (sizeof(choices) / sizeof(*(choices)))]

static unsigned int seed = 1;

static bool accepts(const struct dfa *dfa, const char *name)
{
	return dfa->states[dfa_run(dfa, DFA_START, name)].accepts;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by @depth */
static const char *make_expression(int depth)
{
	static const char *const atoms[] = {
		"a",	"b",	"B",	"1",	".",   "\\d",	       "\\.",
		"[ab]", "[^a]", "[]a]", "\\x1", "\\W", "[[:upper:]1]", "[\\]-]"
	};
	static const char *const counts[] = { "",   "",	   "",	   "*",	    "+",  "?",
					      "*?", "{2}", "{1,}", "{0,2}", "{0}" };
	const char *text = "";

	for (int left = rand_r(&seed) % 4; left >= 0; left--) {
		const char *atom = PICK(atoms);

		if (depth && rand_r(&seed) % 4 == 0)
			atom = format("(%s%s)", rand_r(&seed) % 2 ? "?:" : "",
				      make_expression(depth - 1));
		text = format("%s%s%s%s", text, atom, PICK(counts), rand_r(&seed) % 5 ? "" : "|");
	}
	return text;
}

/* Returns how many of some random names match. The table may miss them unless it is @exact. */
static size_t compare(const char *text, bool exact)
{
	static const char *const parts[] = {
		"a", "a", "b", "B", "1", ".", "]", "\\x1", "\n", "\xff"
	};
	struct patterns patterns = {};
	size_t matched = 0;
	struct dfa dfa;

	assert_ok(patterns_add(&patterns, text));
	assert_ok(dfa_build(&dfa, &patterns));
	assert_true(accepts(&dfa, text) || !exact);
	for (int i = 0; i < 500; i++) {
		char name[32] = "", *end = name;
		bool matches;

		for (int left = rand_r(&seed) % 6; left; left--)
			end = stpcpy(end, PICK(parts));
		matches = patterns_match(&patterns, name);
		matched += matches;
		if (accepts(&dfa, name) != matches && (exact || !matches))
			fail_msg("'%s' and the table differ on '%s'", text, name);
	}
	free(dfa.states);
	patterns_release(&patterns);
	return matched;
}

static void the_table_agrees_with_pcre2(void **state)
{
	static const char *const frames[][2] = { { "", "" }, { "^", "$" }, { "(?i)", "" } };
	size_t matched = 0;

	for (int i = 0; i < 200; i++) {
		const char *const *frame = PICK(frames);

		matched += compare(format("%s%s%s", frame[0], make_expression(1), frame[1]), true);
	}
	assert_true(matched > 5000);
}

static void what_no_table_can_hold_matches_nothing_false(void **state)
{
	static const char *const texts[] = {
		"(a|b)\\1.*",	     "(?!a).*", "a*+a|b", "\\Q.\\E.*", "a\\b.*",
		".*(?<=a)",	     "a{,2}|b", "a$b|a",  "(^a)+",     ".*a.{30}|a",
		"((a{99}){9}){9}|a", "(?x) a",
	};

	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
		assert_true(compare(texts[i], false) > 0);
}

static void each_of_a_thousand_paths_is_in_the_table(void **state)
{
	struct patterns patterns = {};
	struct dfa dfa;

	for (int i = 0; i < 1000; i++)
		assert_ok(patterns_add(&patterns, format("system.slice/job-%d", 2 * i)));
	assert_ok(dfa_build(&dfa, &patterns));
	for (int i = 0; i < 2000; i++)
		assert_int_equal(accepts(&dfa, format("system.slice/job-%d", i)), i % 2 == 0);
	assert_int_equal(dfa_run(&dfa, DFA_START, "system-slice/"), DFA_DEAD);
	free(dfa.states);
	patterns_release(&patterns);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(the_table_agrees_with_pcre2),
		TEST(what_no_table_can_hold_matches_nothing_false),
		TEST(each_of_a_thousand_paths_is_in_the_table),
	};

	return RUN_TESTS(tests, argc, argv);
}
