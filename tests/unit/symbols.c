// SPDX-License-Identifier: GPL-2.0-only
/* The parts of core/symbols. tests/cli/symbols.bats has them together. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/test.h"
#include "symbols/demangle.h"
#include "symbols/load.h"

#define PAGES 96
#define COPIES 8

struct modelled {
	struct space *space;
	struct page {
		struct binary *binary;
		uint64_t offset;
	} pages[PAGES];
};

static void assert_as_modelled(const struct modelled *copy)
{
	for (uint64_t page = 0; page < PAGES; page++) {
		const struct mapping *found = space_find(copy->space, page);

		assert_ptr_equal(found ? found->binary : NULL, copy->pages[page].binary);
		if (found)
			assert_int_equal(page - found->start + found->offset,
					 copy->pages[page].offset);
	}
}

static void spaces_overlay_and_never_change_their_copies(void **state)
{
	struct modelled *copies = allocate(COPIES * sizeof(*copies));
	struct binary *binaries = allocate(4 * sizeof(*binaries));
	unsigned int seed = 1;

	for (int round = 0; round < 4000; round++) {
		struct modelled *copy = &copies[rand_r(&seed) % COPIES];
		struct modelled *other = &copies[rand_r(&seed) % COPIES];
		struct mapping mapping = { .start = rand_r(&seed) % (PAGES - 16),
					   .offset = rand_r(&seed) };
		int choice = rand_r(&seed) % 5;

		mapping.end = mapping.start + rand_r(&seed) % 16;
		mapping.binary = choice < 4 ? &binaries[choice] : NULL;
		assert_ok(space_map(&copy->space, &mapping));
		for (uint64_t page = mapping.start; page < mapping.end; page++)
			copy->pages[page] = (struct page){ mapping.binary,
							   mapping.offset + page - mapping.start };
		if (round % 7 == 0) {
			space_hold(copy->space);
			space_drop(other->space);
			*other = *copy;
		}
		for (int i = 0; i < COPIES; i++)
			assert_as_modelled(&copies[i]);
	}
	for (int i = 0; i < COPIES; i++)
		space_drop(copies[i].space);
}

/* Copying the mappings at each fork would take 160 GB. */
static void forks_of_a_large_space_are_cheap(void **state)
{
	enum {
		MAPPINGS = 100000,
		FORKS = 50000
	};
	struct space *parent = NULL, **children = allocate(FORKS * sizeof(*children));
	struct binary *binary = allocate(sizeof(*binary));

	for (uint64_t i = MAPPINGS; i; i--)
		assert_ok(space_map(&parent, &(struct mapping){ 2 * i, 2 * i + 1, i, binary }));
	for (uint64_t i = 0; i < FORKS; i++) {
		children[i] = space_hold(parent);
		assert_ok(space_map(&children[i],
				    &(struct mapping){ 2 * i + 1, 2 * i + 2, 0, binary }));
	}
	assert_non_null(space_find(children[7], 15));
	assert_null(space_find(children[8], 15));
	assert_int_equal(space_find(children[8], 2ULL * MAPPINGS)->offset, MAPPINGS);
	for (int i = 0; i < FORKS; i++)
		space_drop(children[i]);
	space_drop(parent);
}

static void add(struct table *table, struct symbol symbol, const char *name)
{
	symbol.rank = symbol.open_ended ? 0 : alias_rank(name, strlen(name), true);
	assert_ok(table_add(table, &symbol, name, strlen(name)));
}

static const char *name_at(struct table *table, uint64_t offset, bool returns)
{
	const struct symbol *symbol = table_find(table, offset, returns);

	return symbol ? table_name(table, symbol) : "-";
}

static void a_table_knows_gaps_aliases_and_return_addresses(void **state)
{
	struct table table = {};

	add(&table, (struct symbol){ .start = 120, .size = 10 }, "next");
	add(&table, (struct symbol){ .start = 100, .size = 20 }, "__libc_read");
	add(&table, (struct symbol){ .start = 100, .size = 20 }, "read");
	add(&table, (struct symbol){ .start = 104, .size = 900, .open_ended = 1 }, "label");
	add(&table, (struct symbol){ .start = 200, .size = 900, .open_ended = 1 }, "assembly");
	add(&table, (struct symbol){ .start = 300, .size = 5 }, "last");

	assert_string_equal(name_at(&table, 99, false), "-");
	assert_string_equal(name_at(&table, 110, false), "read");
	assert_string_equal(name_at(&table, 120, false), "next");
	assert_string_equal(name_at(&table, 120, true), "read");
	assert_string_equal(name_at(&table, 130, false), "-");
	assert_string_equal(name_at(&table, 200, true), "assembly");
	assert_string_equal(name_at(&table, 299, false), "assembly");
	assert_string_equal(name_at(&table, 305, false), "-");
	table_release(&table);
}

static void a_table_packs_many_names_and_refuses_too_many(void **state)
{
	struct table table = {};
	char name[128];
	int error = 0;

	while (!error)
		error = table_add(&table, &(struct symbol){ .start = table.count, .size = 1 }, name,
				  sprintf(name, "%0*zu", (int)(table.count % 100), table.count));
	assert_int_equal(error, -EFBIG);
	assert_in_range(table.count, 1000000, 2000000);
	for (size_t i = table.count - 1; i < table.count; i -= 997)
		assert_string_equal(name_at(&table, i, false), format("%0*zu", (int)(i % 100), i));
	table_release(&table);
}

static void the_latest_whole_line_of_a_jit_map_wins(void **state)
{
	struct table table = {};
	char *path = scratch("map");
	int fd;

	write_file(path,
		   "1000 100 old\nnonsense\n0x1040 0x10 new one\r\n2000 0 empty\n3000 10 torn");
	fd = assert_sys(open(path, O_RDONLY));
	assert_ok(load_jit_symbols(&table, fd));
	assert_string_equal(name_at(&table, 0x1044, false), "new one");
	assert_string_equal(name_at(&table, 0x1050, false), "old");
	assert_int_equal(table.count, 2);
	table_release(&table);
	close(fd);
}

static void assert_demangled(const char *name, const char *expected)
{
	char *text = demangle(name);

	defer(free, text);
	assert_string_equal(text, expected);
}

static void names_are_demangled(void **state)
{
	assert_demangled("_ZN2db4PoolIiE7acquireEv", "db::Pool<int>::acquire");
	assert_demangled("_ZN2db4waitEi.cold", "db::wait");
	assert_demangled("_ZN3std6thread5sleep17h0123456789abcdefE", "std::thread::sleep");
	assert_demangled("_ZN3std6thread5sleep17h0123456789abcdefE.llvm.12", "std::thread::sleep");
	assert_demangled("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar");
	assert_demangled("_Zebra", "_Zebra");
	assert_demangled("main", "main");
}

static void a_name_that_doubles_forty_times_stays_mangled(void **state)
{
	char *name = format("_Z1fI1AIiiE");

	for (int i = 1; i < 40; i++)
		name = format("%sS0_IS%c%c_S%c%c_E", name, '0' + i / 36,
			      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i % 36], '0' + i / 36,
			      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i % 36]);
	name = format("%sEvv", name);
	assert_demangled(name, name);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(spaces_overlay_and_never_change_their_copies),
		TEST(forks_of_a_large_space_are_cheap),
		TEST(a_table_knows_gaps_aliases_and_return_addresses),
		TEST(a_table_packs_many_names_and_refuses_too_many),
		TEST(the_latest_whole_line_of_a_jit_map_wins),
		TEST(names_are_demangled),
		TEST(a_name_that_doubles_forty_times_stays_mangled),
	};

	return RUN_TESTS(tests, argc, argv);
}
