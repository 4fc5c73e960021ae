// SPDX-License-Identifier: GPL-2.0-only
/* Files from strangers, as core/symbols and core/unwind open and read them. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/process.h"
#include "support/test.h"
#include "symbols/contents.h"
#include "symbols/debug_info.h"
#include "symbols/lines.h"
#include "unwind/cfi.h"

#define HUGE_SIZE (1ULL << 30)

static void only_plain_files_are_opened(void **state)
{
	char *fifo = scratch("fifo");
	struct stat status;

	assert_sys(mkfifo(fifo, 0600));
	assert_int_equal(open_regular(AT_FDCWD, fifo, 0, &status), -EINVAL);
	assert_int_equal(open_regular(AT_FDCWD, "/dev/zero", 0, &status), -EINVAL);
	assert_int_equal(open_regular(AT_FDCWD, "/proc/self/status", 0, &status), -EINVAL);
	assert_int_equal(open_regular(AT_FDCWD, "/sys/kernel/notes", 0, &status), -EINVAL);
	assert_int_equal(open_regular(AT_FDCWD, "/", 0, &status), -EINVAL);
}

struct swap {
	char *path, *other;
	int fifo; /* whatever it is called */
	atomic_bool over, opened;
};

static void *keep_swapping(void *context)
{
	struct swap *swap = context;

	while (!swap->over)
		renameat2(AT_FDCWD, swap->path, AT_FDCWD, swap->other, RENAME_EXCHANGE);
	return NULL;
}

/* A writer waits until someone opens the FIFO for reading. */
static void *await_reader(void *context)
{
	struct swap *swap = context;
	char link[FD_LINK_SIZE];

	snprintf(link, sizeof(link), FD_LINK_FORMAT, swap->fifo);
	close(open(link, O_WRONLY));
	swap->opened = !swap->over;
	return NULL;
}

static void nor_what_takes_their_place_meanwhile(void **state)
{
	struct swap swap = { .path = scratch("path"), .other = scratch("other") };
	pthread_t swapper, writer;
	struct stat status;
	int reader;

	write_file(swap.path, "plain");
	assert_sys(mkfifo(swap.other, 0600));
	swap.fifo = assert_sys(open(swap.other, O_PATH));
	assert_int_equal(pthread_create(&writer, NULL, await_reader, &swap), 0);
	assert_int_equal(pthread_create(&swapper, NULL, keep_swapping, &swap), 0);
	for (int opened = 0; opened < 20000 && !swap.opened;)
		opened += !close(open_regular(AT_FDCWD, swap.path, 0, &status));

	swap.over = true;
	pthread_join(swapper, NULL);
	reader = open(format(FD_LINK_FORMAT, swap.fifo), O_RDONLY | O_NONBLOCK);
	pthread_join(writer, NULL);
	close(reader);
	close(swap.fifo);
	assert_false(swap.opened);
}

static size_t read_everything(struct binaries *binaries, const struct binary *binary, size_t size)
{
	struct source_line found[MAX_INLINED];
	struct contents contents;
	struct elf_file file;
	size_t named = 0;

	if (binary_open(binary, &binary->owner, &file))
		return 0;
	contents_read(binaries, &contents, binary, &binary->owner, &file,
		      PART_SYMBOLS | PART_LINES);
	elf_file_close(&file);
	assert_int_equal(contents.parts, PART_SYMBOLS | PART_LINES);
	for (size_t offset = 0; offset < size; offset += 16) {
		named += !!table_find(&contents.table, offset, false);
		named += contents.lines ? assert_ok(lines_find(contents.lines, offset, found)) : 0;
	}
	contents_clear(&contents);
	return named;
}

static void damaged_binaries_do_no_harm(void **state)
{
	struct binaries binaries = { .search.proc_fd = -1 };
	int from = assert_sys(open(built("tests/workloads/named"), O_RDONLY));
	char *path = scratch("damaged"), *bytes = allocate(1 << 20);
	int to = assert_sys(open(path, O_RDWR | O_CREAT, 0600));
	size_t size = assert_sys(read(from, bytes, 1 << 20)), useful = 0;
	struct binary *binary;
	unsigned int seed = 5;
	struct stat status;

	assert_sys(fstat(to, &status));
	binary = binaries_get(&binaries, &(struct record_binary){ .inode = status.st_ino }, path);
	for (int round = 0; round < 400; round++) {
		assert_int_equal(pwrite(to, bytes, size, 0), size);
		for (int i = 0; i < round % 20; i++)
			assert_sys(
				pwrite(to, &(uint8_t){ rand_r(&seed) }, 1, rand_r(&seed) % size));
		useful += read_everything(&binaries, binary, 16384) > 0;
	}
	assert_true(useful > 200);
	binaries_release(&binaries);
	close(from);
	close(to);
}

struct copy {
	struct binaries binaries;
	struct mapping mapping;
	struct elf_file file;
	int fd;
};

static void release_copy(void *context)
{
	struct copy *copy = context;

	contents_release_all(&copy->binaries);
	binaries_release(&copy->binaries);
	elf_file_close(&copy->file);
	close(copy->fd);
}

/* A workload that may be written to, and that goes on with a huge hole. */
static struct copy *sparse_copy(const char *name)
{
	struct copy *copy = allocate(sizeof(*copy));
	char *path = scratch(name);

	run_ok(ARGV("cp", built(format("tests/workloads/%s", name)), path));
	copy->fd = assert_sys(open(path, O_RDWR));
	assert_sys(ftruncate(copy->fd, 9 * HUGE_SIZE));
	assert_int_equal(elf_file_open(&copy->file, AT_FDCWD, path), 0);
	copy->binaries.search.proc_fd = -1;
	copy->mapping.binary =
		binaries_get(&copy->binaries,
			     &(struct record_binary){ .inode = copy->file.status.st_ino }, path);
	defer(release_copy, copy);
	return copy;
}

#define set_in_header(copy, section, field, value)        \
	patch(copy, section, offsetof(Elf64_Shdr, field), \
	      &(__typeof__((Elf64_Shdr){}.field)){ value }, sizeof((Elf64_Shdr){}.field))

static void patch(struct copy *copy, const char *name, size_t offset, const void *value,
		  size_t size)
{
	Elf_Scn *section = elf_find_section(copy->file.elf, name);

	assert_non_null(section);
	offset += elf64_getehdr(copy->file.elf)->e_shoff + elf_ndxscn(section) * sizeof(Elf64_Shdr);
	assert_int_equal(pwrite(copy->fd, value, size, (off_t)offset), size);
}

static void symbols_that_share_one_long_name_are_refused(void **state)
{
	struct copy *copy = sparse_copy("named");
	Elf_Scn *text = elf_find_section(copy->file.elf, ".text");
	const Elf64_Sym symbol = { .st_name = 1,
				   .st_info = STT_FUNC,
				   .st_shndx = elf_ndxscn(text),
				   .st_value = elf64_getshdr(text)->sh_addr,
				   .st_size = 1 };
	const size_t count = 1000, size = count * sizeof(symbol);
	char *name = memset(allocate(SYMBOL_MAX_NAME), 'f', SYMBOL_MAX_NAME);

	for (size_t at = 0; at < size; at += sizeof(symbol))
		assert_sys(pwrite(copy->fd, &symbol, sizeof(symbol), (off_t)(HUGE_SIZE + at)));
	assert_sys(pwrite(copy->fd, name, SYMBOL_MAX_NAME, 2 * HUGE_SIZE));
	set_in_header(copy, ".symtab", sh_offset, HUGE_SIZE);
	set_in_header(copy, ".symtab", sh_size, size);
	set_in_header(copy, ".strtab", sh_offset, 2 * HUGE_SIZE);
	set_in_header(copy, ".strtab", sh_size, SYMBOL_MAX_NAME);

	assert_ok(contents_load(&copy->binaries, copy->mapping.binary, PART_SYMBOLS));
	assert_true(copy->mapping.binary->contents->unavailable);
	assert_int_equal(copy->binaries.symbols_size, 0);
	assert_int_equal(copy->binaries.refused, 1);
}

static void a_file_is_read_once_under_all_its_names(void **state)
{
	struct copy *copy = sparse_copy("named");
	struct binary *first = copy->mapping.binary, *second;
	struct contents fresh;
	struct elf_file file;

	assert_sys(link(first->path, scratch("link")));
	second = binaries_get(&copy->binaries, &first->key, scratch("link"));
	assert_ok(contents_load(&copy->binaries, first, PART_SYMBOLS));
	assert_int_equal(binary_open(second, &second->owner, &file), 0);
	contents_read(&copy->binaries, &fresh, second, &second->owner, &file, PART_SYMBOLS);
	elf_file_close(&file);
	assert_int_equal(fresh.parts, 0);
	assert_ok(contents_merge(&copy->binaries, second, &fresh));
	assert_ptr_equal(second->contents, first->contents);
	assert_int_not_equal(second->contents->table.count, 0);
}

/* Which tables the unwinder takes from it. */
static const char *tables_of(struct copy *copy)
{
	const struct binary *binary = copy->mapping.binary;
	struct elf_file file;
	const char *tables;
	struct cfi *cfi;

	assert_int_equal(binary_open(binary, &binary->owner, &file), 0);
	assert_ok(cfi_load(&file, &cfi));
	elf_file_close(&file);
	tables = !cfi ? "none" : cfi->dwarf ? ".debug_frame" : cfi->eh_frame ? ".eh_frame" : "none";
	cfi_free(cfi);
	return tables;
}

static void a_huge_unwind_table_is_not_read(void **state)
{
	struct copy *copy = sparse_copy("named");
	Elf64_Ehdr header = *elf64_getehdr(copy->file.elf);

	assert_string_equal(tables_of(copy), ".eh_frame");
	set_in_header(copy, ".eh_frame", sh_size, HUGE_SIZE);
	assert_string_equal(tables_of(copy), "none");
	/* Without sections, libdw would read the whole file. */
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	assert_int_equal(pwrite(copy->fd, &header, sizeof(header), 0), sizeof(header));
	assert_string_equal(tables_of(copy), "none");
	assert_sys(ftruncate(copy->fd, 1 << 20));
	assert_string_equal(tables_of(copy), ".eh_frame");
}

static bool has_lines(struct copy *copy)
{
	const struct binary *binary = copy->mapping.binary;
	struct elf_file file;
	struct lines *lines;

	assert_int_equal(binary_open(binary, &binary->owner, &file), 0);
	assert_ok(lines_open(binary, &binary->owner, &file, &lines));
	elf_file_close(&file);
	lines_free(lines);
	return lines;
}

static void only_the_debug_sections_that_are_needed_count(void **state)
{
	struct copy *copy = sparse_copy("named-debug-frame");

	set_in_header(copy, ".debug_loclists", sh_size, 8 * HUGE_SIZE);
	assert_true(has_lines(copy));
	set_in_header(copy, ".debug_info", sh_size, 8 * HUGE_SIZE);
	assert_false(has_lines(copy));
	assert_string_equal(tables_of(copy), ".debug_frame");
	set_in_header(copy, ".debug_frame", sh_size, HUGE_SIZE);
	assert_string_equal(tables_of(copy), ".eh_frame");
}

static int run_out_of_memory(void *dwarf)
{
	dwarf_new_oom_handler(dwarf, NULL)();
	return 0;
}

static void libdw_does_not_end_the_process_for_want_of_memory(void **state)
{
	uint64_t budget = HUGE_SIZE;
	Dwarf *dwarf = debug_info_open(&sparse_copy("named")->file,
				       (const char *const[]){ ".debug_info", NULL }, &budget);

	assert_non_null(dwarf);
	assert_int_equal(debug_info_read(run_out_of_memory, dwarf), -ENOMEM);
	dwarf_end(dwarf);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(only_plain_files_are_opened),
		TEST(nor_what_takes_their_place_meanwhile),
		TEST(damaged_binaries_do_no_harm),
		TEST(symbols_that_share_one_long_name_are_refused),
		TEST(a_file_is_read_once_under_all_its_names),
		TEST(a_huge_unwind_table_is_not_read),
		TEST(only_the_debug_sections_that_are_needed_count),
		TEST(libdw_does_not_end_the_process_for_want_of_memory),
	};

	return RUN_TESTS(tests, argc, argv);
}
