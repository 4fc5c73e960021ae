// SPDX-License-Identifier: GPL-2.0-only
/* Addresses to listen on, and the bounds of a set of series. */
#include <stdlib.h>
#include <string.h>

#include "serve/address.h"
#include "serve/series.h"
#include "support/test.h"

static const char *parsed(const char *text)
{
	struct address address;

	return address_parse(&address, text) ? address_text(&address) : "refused";
}

static void addresses_mean_what_was_meant(void **state)
{
	static const char *const refused[] = { "",
					       " ",
					       ":",
					       "a:",
					       "a:b",
					       "65536",
					       "a:-1",
					       "[::1",
					       "[::1]80",
					       "[]:80",
					       "a:80 b",
					       "http://a:80",
					       "a:99999999999999999999999" };

	assert_string_equal(parsed(" host:080 "), "host:80");
	assert_string_equal(parsed("9000"), "127.0.0.1:9000");
	assert_string_equal(parsed(":9000"), ":9000");
	assert_string_equal(parsed("10.0.0.7"), "10.0.0.7:9841");
	assert_string_equal(parsed("[::1]:80"), "[::1]:80");
	assert_string_equal(parsed("[::1]"), "[::1]:9841");
	assert_string_equal(parsed("::1"), "[::1]:9841");
	for (size_t i = 0; i < sizeof(refused) / sizeof(*refused); i++)
		assert_string_equal(parsed(refused[i]), "refused");
}

static char *describe(const void *letter)
{
	return strndup(letter, 1);
}

/* Adds 1 for each letter, and returns all series with their values. */
static const char *reading(struct series_set *set, uint64_t now, const char *letters)
{
	const char *text = "";

	series_begin(set, now);
	for (; *letters; letters++)
		series_visit(set, letters, 1, describe, letters)->values[0]++;
	series_end(set);
	for (const struct series *series = set->all; series; series = series->hh.next)
		text = format("%s%s%g", text, series->labels, series->values[0]);
	return text;
}

static void series_linger_and_overflow(void **state)
{
	struct series_set set = { .limits = { 2, 10 }, .nr_values = 1, .overflow_labels = "*" };

	assert_string_equal(reading(&set, 1, "abcd"), "a1b1*2");
	/* However old, one that has not been scraped stays. */
	assert_string_equal(reading(&set, 100, "bc"), "a1b2*3");
	series_mark_scraped(&set);
	assert_string_equal(reading(&set, 105, "c"), "b2*4");
	assert_string_equal(reading(&set, 110, "c"), "b2*4c1");
	assert_int_equal(set.nr_overflowed, 0);
	series_mark_scraped(&set);
	assert_string_equal(reading(&set, 1000, "c"), "*4c2");
	series_release(&set);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(addresses_mean_what_was_meant),
		TEST(series_linger_and_overflow),
	};

	return RUN_TESTS(tests, argc, argv);
}
