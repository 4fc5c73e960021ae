// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <string.h>

#include "debug_info.h"
#include "util.h"

/* libdw's handler takes no argument, and must not return. */
static __thread jmp_buf *way_out;

static __attribute__((noreturn)) void give_up(void)
{
	longjmp(*way_out, 1);
}

int debug_info_read(int (*work)(void *context), void *context)
{
	jmp_buf here;
	int result;

	way_out = &here;
	if (setjmp(here))
		result = fail_no_memory();
	else
		result = work(context);
	way_out = NULL;
	return result;
}

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

static bool spend(uint64_t *budget, uint64_t size)
{
	if (size > *budget)
		return false;
	*budget -= size;
	return true;
}

/* libdw reads and unpacks at once every section that has contents, whatever size it claims. */
static bool choose_sections(Elf *elf, const char *const *wanted, uint64_t *budget)
{
	GElf_Shdr header;
	GElf_Chdr packed;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name =
			gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : "";

		if (!strstr(name, "debug") || header.sh_type == SHT_NOBITS)
			continue;
		if (!is_among(name, wanted)) {
			header.sh_type = SHT_NOBITS;
			if (!gelf_update_shdr(section, &header))
				return false;
		} else if (!spend(budget, header.sh_size) ||
			   (header.sh_flags & SHF_COMPRESSED &&
			    (!gelf_getchdr(section, &packed) || !spend(budget, packed.ch_size)))) {
			return false;
		}
	}
	return true;
}

/* libdw takes it for granted that a section of strings ends with a NUL. */
static bool has_whole_strings(Elf *elf)
{
	static const char *const strings[] = { ".debug_str", ".debug_line_str", NULL };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const Elf_Data *data = NULL;

		if (gelf_getshdr(section, &header) &&
		    is_among(elf_section_name(elf, &header), strings))
			data = elf_read_section(section, SIZE_MAX);
		if (data && data->d_size && ((const char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}

Dwarf *debug_info_open(struct elf_file *file, const char *const *sections, uint64_t *budget)
{
	Dwarf *dwarf;

	/* The headers of an image in memory may be read-only. */
	if (file->fd < 0 || !choose_sections(file->elf, sections, budget))
		return NULL;
	dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (dwarf && has_whole_strings(file->elf) && elf_file_is_intact(file)) {
		dwarf_new_oom_handler(dwarf, give_up);
		return dwarf;
	}
	dwarf_end(dwarf);
	return NULL;
}
