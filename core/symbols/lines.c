// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw finds a unit by .debug_aranges, which clang leaves out, and a function
 * by reading its whole unit each time. So both have an index here.
 */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "debug_file.h"
#include "debug_info.h"
#include "lines.h"
#include "util.h"

#define MAX_DWARF_SIZE (4ULL << 30)
/* Each byte of a line program can become a row of 100 bytes. */
#define LINE_PROGRAM_SHARE 8
#define MAX_NESTING 64

struct span {
	uint64_t start, end;
	Dwarf_Die die;
};

struct spans {
	struct span *all;
	size_t count, capacity;
};

struct unit {
	Dwarf_CU *key;
	struct spans functions;
	bool whole;
	UT_hash_handle hh;
};

struct lines {
	struct elf_file program, debug, shared;
	Dwarf *dwarf, *shared_dwarf;
	struct spans units;
	struct unit *indexed;
};

static int spans_add(struct spans *spans, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		/* The linker moves the code that it discards to address 0. */
		if (!start || start >= end)
			continue;
		if (array_reserve(&spans->all, &spans->capacity, spans->count + 1,
				  sizeof(*spans->all)))
			return -ENOMEM;
		spans->all[spans->count++] = (struct span){ start, end, *die };
	}
	return 0;
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return a->start < b->start ? -1 : a->start > b->start;
}

static void spans_sort(struct spans *spans)
{
	if (spans->count)
		qsort(spans->all, spans->count, sizeof(*spans->all), by_start);
}

static int by_address(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const struct span *span = item;

	return address < span->start ? -1 : address >= span->end;
}

static Dwarf_Die *spans_find(const struct spans *spans, uint64_t address)
{
	struct span *span = NULL;

	if (spans->count)
		span = bsearch(&address, spans->all, spans->count, sizeof(*span), by_address);
	return span ? &span->die : NULL;
}

static Dwarf *dwarf_of(struct elf_file *file)
{
	static const char *const sections[] = {
		".debug_info",	 ".debug_types",       ".debug_abbrev",	    ".debug_addr",
		".debug_ranges", ".debug_rnglists",    ".debug_line",	    ".debug_line_str",
		".debug_str",	 ".debug_str_offsets", ".gnu_debugaltlink", NULL,
	};
	uint64_t credit = elf_file_credit(file), budget = MIN(MAX_DWARF_SIZE, credit);
	Dwarf *dwarf = debug_info_open(file, sections, &budget);
	GElf_Shdr programs;

	if (!dwarf || !gelf_getshdr(elf_find_section(file->elf, ".debug_line"), &programs) ||
	    programs.sh_size <= credit / LINE_PROGRAM_SHARE)
		return dwarf;
	dwarf_end(dwarf);
	return NULL;
}

/* Unless it is given the file that dwz made, libdw opens whatever the link names. */
static bool attach_shared(struct lines *lines, const struct search *search,
			  const struct elf_file *debug)
{
	const void *bytes;
	struct build_id id;
	const char *path;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(lines->dwarf, &path, &bytes);

	if (size <= 0)
		return !size;
	build_id_set(&id, bytes, size);
	if (shared_debug_file_open(search, &id, path, debug, &lines->shared))
		return false;
	lines->shared_dwarf = dwarf_of(&lines->shared);
	if (!lines->shared_dwarf ||
	    dwelf_dwarf_gnu_debugaltlink(lines->shared_dwarf, &path, &bytes))
		return false;
	dwarf_setalt(lines->dwarf, lines->shared_dwarf);
	return true;
}

/* Asked for a skeleton's split unit, libdw would open whatever that names. */
static int index_units(void *context)
{
	struct lines *lines = context;
	Dwarf_Die die;

	for (Dwarf_CU *unit = NULL;
	     !dwarf_get_units(lines->dwarf, unit, &unit, NULL, NULL, &die, NULL);)
		if (die.addr && spans_add(&lines->units, &die))
			return -ENOMEM;
	spans_sort(&lines->units);
	return 0;
}

static bool load(struct lines *lines, const struct binary *binary,
		 const struct mapping_owner *owner, const struct elf_file *file)
{
	struct elf_file *debug = &lines->program;

	if (elf_file_dup(&lines->program, file))
		return false;
	if (!elf_find_section(debug->elf, ".debug_info")) {
		debug = &lines->debug;
		if (debug_file_open(binary, owner, &lines->program, debug))
			return false;
	}
	lines->dwarf = dwarf_of(debug);
	return lines->dwarf && attach_shared(lines, binary->search, debug);
}

int lines_open(const struct binary *binary, const struct mapping_owner *owner,
	       const struct elf_file *file, struct lines **opened)
{
	struct lines *lines = malloc(sizeof(*lines));
	int error;

	*opened = NULL;
	if (!lines)
		return fail_no_memory();
	*lines = (struct lines){ .program.fd = -1, .debug.fd = -1, .shared.fd = -1 };
	error = load(lines, binary, owner, file) ? debug_info_read(index_units, lines) : -ENOENT;
	if (error) {
		lines_free(lines);
		return error == -ENOENT ? 0 : error;
	}
	elf_file_detach(&lines->program);
	elf_file_detach(&lines->debug);
	elf_file_detach(&lines->shared);
	*opened = lines;
	return 0;
}

static void unit_free(struct unit *unit)
{
	free(unit->functions.all);
	free(unit);
}

void lines_free(struct lines *lines)
{
	if (!lines)
		return;
	hash_destroy(lines->indexed, unit_free);
	free(lines->units.all);
	dwarf_end(lines->dwarf);
	dwarf_end(lines->shared_dwarf);
	elf_file_close(&lines->shared);
	elf_file_close(&lines->debug);
	elf_file_close(&lines->program);
	free(lines);
}

/* Functions stand in namespaces, in types, and in other functions. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static int index_functions(struct spans *functions, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;
	int error = 0;

	if (depth == MAX_NESTING || dwarf_child(parent, &die))
		return 0;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			error = spans_add(functions, &die);
		if (!error && tag != DW_TAG_inlined_subroutine)
			error = index_functions(functions, &die, depth + 1);
	} while (!error && !dwarf_siblingof(&die, &die));
	return error;
}

/* NULL if out of memory. */
static struct spans *functions_of(struct lines *lines, Dwarf_Die *unit_die)
{
	struct unit *unit;

	HASH_FIND_PTR(lines->indexed, &unit_die->cu, unit);
	if (!unit) {
		unit = calloc(1, sizeof(*unit));
		if (!unit)
			return NULL;
		unit->key = unit_die->cu;
		HASH_ADD_PTR(lines->indexed, key, unit);
		if (!hash_added(unit)) {
			free(unit);
			return NULL;
		}
	}
	if (!unit->whole) {
		unit->functions.count = 0;
		unit->whole = !index_functions(&unit->functions, unit_die, 0);
		spans_sort(&unit->functions);
	}
	return unit->whole ? &unit->functions : NULL;
}

/* Moves @scope to its child that holds @address. */
static bool descend(Dwarf_Die *scope, uint64_t address)
{
	int done = dwarf_child(scope, scope);

	while (!done && dwarf_haspc(scope, address) <= 0)
		done = dwarf_siblingof(scope, scope);
	return !done;
}

static const char *function_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *linked =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));

	/* In C, a linkage name is only an alias. */
	if (linked && (!strncmp(linked, "_Z", 2) || !strncmp(linked, "_R", 2)))
		return linked;
	return dwarf_diename(die);
}

static void find_call(Dwarf_Die *unit, Dwarf_Die *inlined, struct source_line *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return;
	call->file = dwarf_filesrc(files, file, NULL, NULL);
	call->line = line;
}

struct query {
	struct lines *lines;
	uint64_t address;
	struct source_line *found;
};

static int answer(void *context)
{
	const struct query *query = context;
	Dwarf_Die *unit = spans_find(&query->lines->units, query->address), *function, scope;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, query->address) : NULL;
	struct source_line *found = query->found;
	const struct spans *functions;
	int line, last = 0;

	if (!row || dwarf_lineno(row, &line))
		return 0;
	functions = functions_of(query->lines, unit);
	if (!functions)
		return fail_no_memory();

	found[0] = (struct source_line){};
	function = spans_find(functions, query->address);
	for (scope = function ? *function : *unit; function && descend(&scope, query->address);) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		find_call(unit, &scope, &found[last]);
		if (last + 1 == MAX_INLINED)
			return MAX_INLINED;
		found[++last] = (struct source_line){ .function = function_name(&scope) };
	}
	found[last].file = dwarf_linesrc(row, NULL, NULL);
	found[last].line = line;
	return last + 1;
}

int lines_find(struct lines *lines, uint64_t offset, struct source_line found[MAX_INLINED])
{
	struct query query = { .lines = lines, .found = found };

	if (!elf_offset_to_address(lines->program.elf, offset, &query.address))
		return 0;
	return debug_info_read(answer, &query);
}
