// SPDX-License-Identifier: GPL-2.0-only
/* How top writes numbers, fits columns and orders rows. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"
#include "top/cells.h"
#include "top/listing.h"

static void figures_have_units(void **state)
{
	assert_string_equal(FIGURE(COLUMN_NS, number, 999), "999ns");
	assert_string_equal(FIGURE(COLUMN_NS, number, 999600), "1.0ms");
	assert_string_equal(FIGURE(COLUMN_NS, number, UNKNOWN), "-");
	assert_string_equal(FIGURE(COLUMN_AGE, number, 90000000000), "90s");
	assert_string_equal(FIGURE(COLUMN_AGE, number, 9000000000000), "2.5h");
	assert_string_equal(FIGURE(COLUMN_BYTES, number, 4096), "4.0K");
	assert_string_equal(FIGURE(COLUMN_BYTES, number, 1023), "1.0K");
	assert_string_equal(FIGURE(COLUMN_RATE, real, 12345), "12k");
	assert_string_equal(FIGURE(COLUMN_RATE, real, NAN), "-");
	assert_string_equal(FIGURE(COLUMN_PERCENT, real, 9.996), "10.0");
	assert_string_equal(FIGURE(COLUMN_PERCENT, real, 0.05), "0.05");
	assert_string_equal(FIGURE(COLUMN_ID, number, UINT64_MAX - 1), "18446744073709551614");
	assert_string_equal(FIGURE(COLUMN_CLOCK, number, 86399999), "23:59:59.999");
}

static void figures_fit_their_columns(void **state)
{
	for (uint64_t n = 1; n < 1000000000000000; n += 1 + n / 3000) {
		assert_in_range(strlen(FIGURE(COLUMN_NS, number, n)), 1, 5);
		assert_in_range(strlen(FIGURE(COLUMN_AGE, number, 80 * n)), 1, 4);
		assert_in_range(strlen(FIGURE(COLUMN_BYTES, number, n)), 1, 4);
		assert_in_range(strlen(FIGURE(COLUMN_RATE, real, (double)n / 100)), 1, 4);
		assert_in_range(strlen(FIGURE(COLUMN_PERCENT, real, (double)(n % 999000) / 100)), 1,
				4);
	}
}

static void every_table_fits_from_80_columns_on(void **state)
{
	for (enum tab tab = 0; tab < TABS; tab++)
		for (int room = 80; room < 300; room++) {
			const struct layout *layout = layouts[tab];
			int widths[MAX_COLUMNS], used = -1;

			measure_columns(layout, NULL, 0, widths);
			for (int i = 0; i < layout->nr_columns; i++)
				if (widths[i] && layout->columns[i].type <= COLUMN_ID)
					widths[i] =
						layout->columns[i].type == COLUMN_ID ? 10 : 4000;
			fit_columns(layout, widths, room);
			for (int i = 0; i < layout->nr_columns; i++)
				used += widths[i] ? widths[i] + 1 : 0;
			assert_int_equal(used, room);
		}
}

static void release(void *frame)
{
	frame_free(frame);
}

/* Each cgroup uses more CPU than the one before. */
static const char *listed(const char *const *paths, size_t count, const char *filter)
{
	struct order order = { .column = cgroups_layout.sort };
	struct frame *frame = frame_new();
	struct listing listing;
	const struct row **rows;
	const char *text = "";

	defer(release, frame);
	frame_reserve(frame, TAB_CGROUPS, count);
	for (size_t i = 0; i < count; i++) {
		union cell *cells = frame_add(frame, TAB_CGROUPS, i);

		memset(cells, 0, cgroups_layout.nr_columns * sizeof(*cells));
		cells[0].text = paths[i];
		cells[order.column].real = (double)i;
	}
	listing = listing_of(frame, TAB_CGROUPS, order, filter);
	rows = listing_indented(&listing, frame, TAB_CGROUPS);
	for (size_t i = 0; i < listing.count; i++)
		text = format("%s%s|", text, rows[i]->cells[0].text);
	return text;
}

static void children_follow_their_parents_in_the_chosen_order(void **state)
{
	const char *const paths[] = { "/", "/a", "/a/x", "/a.b", "/a/y", "/a/x/1", "/lost/z", "" };

	assert_string_equal(listed(paths, 8, ""), "|/lost/z|/|  a.b|  a|    y|    x|      1|");
	assert_string_equal(listed(paths, 8, " /A/ "), "/a/x/1|/a/y|/a/x|");
	assert_string_equal(listed(paths, 0, ""), "");
}

/* A file may hold any paths, and the same one twice. */
static void a_tree_keeps_every_row(void **state)
{
	unsigned int seed = 1;

	for (int round = 0; round < 300; round++) {
		const char *paths[20], *text;
		size_t rows = 0;

		for (size_t i = 0; i < 20; i++) {
			char *path = allocate(6);

			for (int length = rand_r(&seed) % 6; length--;)
				path[length] = "//ab"[rand_r(&seed) % 4];
			paths[i] = path;
		}
		for (text = listed(paths, 20, ""); *text; text++)
			rows += *text == '|';
		assert_int_equal(rows, 20);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(figures_have_units),
		TEST(figures_fit_their_columns),
		TEST(every_table_fits_from_80_columns_on),
		TEST(children_follow_their_parents_in_the_chosen_order),
		TEST(a_tree_keeps_every_row),
	};

	return RUN_TESTS(tests, argc, argv);
}
