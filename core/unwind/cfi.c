// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "cfi.h"
#include "symbols/debug_info.h"
#include "util.h"

#define MAX_TABLES_SIZE (64 << 20)

/*
 * What libdw would allocate. Without the section it reads the whole file, and
 * libelf then leaks any section that it has read before.
 */
static uint64_t eh_frame_size(const struct elf_file *file)
{
	uint64_t size = 0;
	GElf_Shdr header;

	if (!elf_nextscn(file->elf, NULL))
		return file->status.st_size;
	if (!elf_find_section(file->elf, ".eh_frame"))
		return UINT64_MAX;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && !strncmp(elf_section_name(file->elf, &header),
							       ".eh_frame", strlen(".eh_frame")))
			size += MIN(header.sh_size, MAX_TABLES_SIZE + 1);
	return size;
}

static Dwarf_Frame *find_in(Dwarf_CFI *table, uint64_t address)
{
	Dwarf_Frame *rules;

	return table && !dwarf_cfi_addrframe(table, address, &rules) ? rules : NULL;
}

static Dwarf_Frame *find_rules(const struct cfi *cfi, uint64_t address)
{
	return find_in(cfi->eh_frame, address) ?: find_in(dwarf_getcfi(cfi->dwarf), address);
}

static int read_tables(void *context)
{
	static const char *const debug_frame[] = { ".debug_frame", NULL };
	struct cfi *cfi = context;
	uint64_t limit = MIN(MAX_TABLES_SIZE, elf_file_credit(&cfi->file));
	uint64_t budget = limit, size = eh_frame_size(&cfi->file);

	if (size <= budget)
		cfi->eh_frame = dwarf_getcfi_elf(cfi->file.elf);
	if (cfi->eh_frame)
		budget -= size;
	/* Go has only this, as has C that is built without unwind tables. */
	if (elf_find_section(cfi->file.elf, *debug_frame)) {
		cfi->dwarf = debug_info_open(&cfi->file, debug_frame, &budget);
		cfi->refused = !cfi->dwarf;
	}
	cfi->refused |= size > limit && size != UINT64_MAX;
	cfi->size = limit - budget;
	/* This makes libdw index a table that has no index. */
	free(find_rules(cfi, UINT64_MAX));
	return 0;
}

int cfi_load(const struct elf_file *file, struct cfi **loaded)
{
	struct cfi *cfi = calloc(1, sizeof(*cfi));
	GElf_Ehdr header;

	*loaded = NULL;
	if (!cfi)
		return fail_no_memory();
	if (elf_file_dup(&cfi->file, file) || !gelf_getehdr(cfi->file.elf, &header) ||
	    header.e_machine != ARCH_MACHINE || debug_info_read(read_tables, cfi) ||
	    !elf_file_is_intact(&cfi->file)) {
		cfi_free(cfi);
		return 0;
	}
	elf_file_detach(&cfi->file);
	*loaded = cfi;
	return 0;
}

void cfi_free(struct cfi *cfi)
{
	if (!cfi)
		return;
	hash_destroy(cfi->steps, free);
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	elf_file_close(&cfi->file);
	free(cfi);
}

struct query {
	const struct cfi *cfi;
	uint64_t offset;
	Dwarf_Frame *rules;
	struct step *step;
};

static int answer(void *context)
{
	struct query *query = context;
	uint64_t address;

	if (elf_offset_to_address(query->cfi->file.elf, query->offset, &address))
		query->rules = find_rules(query->cfi, address);
	query->step = step_compile(query->rules);
	return 0;
}

static struct step *make_step(const struct cfi *cfi, uint64_t offset)
{
	struct query query = { .cfi = cfi, .offset = offset };

	debug_info_read(answer, &query);
	free(query.rules);
	return query.step;
}

const struct step *cfi_step(struct cfi *cfi, uint64_t offset)
{
	static const struct step unknown = { .kind = STEP_UNKNOWN };
	struct step *step;

	if (!cfi)
		return &unknown;
	hash_find(cfi->steps, offset, step);
	if (step)
		return step;

	step = make_step(cfi, offset);
	if (!step)
		return NULL;
	step->offset = offset;
	hash_add(cfi->steps, offset, step);
	if (!hash_added(step)) {
		free(step);
		return NULL;
	}
	return step;
}
