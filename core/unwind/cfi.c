// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cfi.h"

static size_t section_size(Elf *elf, const char *name)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_find_section(elf, name), &header) ? header.sh_size : 0;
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

static void read_sections(struct cfi *cfi)
{
	Elf *elf = cfi->file.elf;
	uint64_t address;

	cfi->eh_frame = dwarf_getcfi_elf(elf);
	cfi->size = section_size(elf, ".eh_frame");
	/* Go has only this, as has C that is built without unwind tables. */
	if (section_size(elf, ".debug_frame")) {
		cfi->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
		cfi->size += cfi->file.status.st_size;
	}
	/* These make libelf read the program headers, and libdw index a table that has no index. */
	elf_offset_to_address(elf, 0, &address);
	free(find_rules(cfi, UINT64_MAX));
}

static void close_file(struct cfi *cfi)
{
	if (!cfi->file.elf)
		return;
	dwarf_cfi_end(cfi->eh_frame);
	dwarf_end(cfi->dwarf);
	elf_file_close(&cfi->file);
	cfi->file.elf = NULL;
}

struct cfi *cfi_load(const struct mapping *mapping, int32_t pid)
{
	struct cfi *cfi = calloc(1, sizeof(*cfi));
	GElf_Ehdr header;
	bool native;

	if (!cfi)
		return NULL;
	cfi->binary = (uintptr_t)mapping->binary;
	if (mapping_open(mapping, pid, &cfi->file)) {
		cfi->file.elf = NULL;
		return cfi;
	}
	native = gelf_getehdr(cfi->file.elf, &header) && header.e_machine == ARCH_MACHINE;
	if (native)
		read_sections(cfi);
	if (native && elf_file_is_intact(&cfi->file))
		elf_file_detach(&cfi->file);
	else
		close_file(cfi);
	return cfi;
}

void cfi_free(struct cfi *cfi)
{
	hash_destroy(cfi->steps, free);
	close_file(cfi);
	free(cfi);
}

static struct step *make_step(const struct cfi *cfi, uint64_t offset)
{
	Dwarf_Frame *rules = NULL;
	struct step *step;
	uint64_t address;

	if (elf_offset_to_address(cfi->file.elf, offset, &address))
		rules = find_rules(cfi, address);
	step = step_compile(rules);
	free(rules);
	return step;
}

const struct step *cfi_step(struct cfi *cfi, uint64_t offset, size_t *size)
{
	static const struct step unknown = { .kind = STEP_UNKNOWN };
	struct step *step;

	if (!cfi->file.elf)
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
	*size += sizeof(*step) + step->count * sizeof(*step->operations);
	return step;
}
