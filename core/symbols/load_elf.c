// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "debug_file.h"
#include "load.h"
#include "util.h"

#define MAX_SECTION_SIZE (1 << 30)
#define MAX_MINI_DEBUG_SIZE (64 << 20)
/* Symbols may share a name, of which each gets a copy. Real files come nowhere near this. */
#define MAX_NAMES_GROWTH 4

/* A debug file has the symbols, but only the program knows where its addresses lie in it. */
struct reader {
	struct table *table;
	Elf *program, *elf;
	const Elf_Data *names;
	bool complete; /* no function lies unlisted between two symbols */
};

static int add_symbol(const struct reader *reader, const GElf_Sym *entry)
{
	int type = GELF_ST_TYPE(entry->st_info);
	struct symbol symbol = { .size = MIN(entry->st_size, UINT32_MAX) };
	const char *name, *version;
	GElf_Shdr section;
	size_t length;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
	    entry->st_name >= reader->names->d_size ||
	    !gelf_getshdr(elf_getscn(reader->elf, entry->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    entry->st_value - section.sh_addr >= section.sh_size ||
	    !elf_address_to_offset(reader->program, entry->st_value, &symbol.start))
		return 0;

	name = (const char *)reader->names->d_buf + entry->st_name;
	length = strnlen(name, MIN(reader->names->d_size - entry->st_name, SYMBOL_MAX_NAME));
	version = memchr(name, '@', length);
	if (version)
		length = version - name;
	/* On Arm, "$x" and "$d" only tell code from data. */
	if (!length || *name == '$')
		return 0;

	if (symbol.size) {
		symbol.rank = alias_rank(name, length, GELF_ST_BIND(entry->st_info) != STB_LOCAL);
	} else if (reader->complete) {
		/* Assembly code often states no size. */
		symbol.size = MIN(section.sh_addr + section.sh_size - entry->st_value, UINT32_MAX);
		symbol.open_ended = true;
	}
	return table_add(reader->table, &symbol, name, length);
}

/* -ENOENT if @elf has no section of this type. */
static int read_symbols(struct table *table, Elf *program, Elf *elf, uint32_t type)
{
	struct reader reader = { table, program, elf, .complete = type == SHT_SYMTAB };
	Elf_Scn *section = NULL;
	GElf_Shdr header = {};
	Elf_Data *entries;
	GElf_Sym entry;
	size_t names_limit;
	int error = 0;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == type)
			break;
	entries = elf_read_section(section, MAX_SECTION_SIZE / 4);
	reader.names = entries ?
			       elf_read_section(elf_getscn(elf, header.sh_link), MAX_SECTION_SIZE) :
			       NULL;
	if (!reader.names)
		return -ENOENT;
	names_limit =
		table->names_size + MAX_NAMES_GROWTH * (entries->d_size + reader.names->d_size);
	for (int i = 0; !error && gelf_getsym(entries, i, &entry); i++)
		error = table->names_size > names_limit ? -EFBIG : add_symbol(&reader, &entry);
	return error;
}

/* Fedora and its kin keep the symbols that are not exported in a small packed ELF file. */
static int read_mini_debug(struct table *table, Elf *program)
{
	Elf_Data *packed =
		elf_read_section(elf_find_section(program, ".gnu_debugdata"), MAX_MINI_DEBUG_SIZE);
	uint64_t memory_limit = 2ULL * MAX_MINI_DEBUG_SIZE;
	size_t read = 0, size = 0;
	struct elf_file mini;
	uint8_t *image;
	int error = 0;

	if (!packed)
		return 0;
	image = malloc(MAX_MINI_DEBUG_SIZE); /* only the pages that are written cost memory */
	if (!image)
		return fail_no_memory();
	if (lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->d_buf, &read, packed->d_size,
				      image, &size, MAX_MINI_DEBUG_SIZE) == LZMA_OK &&
	    !elf_file_open_image(&mini, image, size)) {
		error = read_symbols(table, program, mini.elf, SHT_SYMTAB);
		elf_file_close(&mini);
	}
	free(image);
	return error;
}

static int read_debug_file(struct table *table, const struct binary *binary,
			   const struct mapping_owner *owner, const struct elf_file *program)
{
	struct elf_file debug;
	int error = debug_file_open(binary, owner, program, &debug);

	if (error)
		return error;
	error = read_symbols(table, program->elf, debug.elf, SHT_SYMTAB);
	if (!elf_file_is_intact(&debug))
		error = -ESTALE;
	elf_file_close(&debug);
	return error;
}

int load_elf_symbols(struct table *table, const struct binary *binary,
		     const struct mapping_owner *owner, const struct elf_file *file)
{
	int error = read_symbols(table, file->elf, file->elf, SHT_SYMTAB);

	if (error == -ENOENT)
		error = read_debug_file(table, binary, owner, file);
	if (error == -ENOENT)
		error = read_symbols(table, file->elf, file->elf, SHT_DYNSYM);
	if (!error || error == -ENOENT)
		error = read_mini_debug(table, file->elf);

	if (!elf_file_is_intact(file))
		error = -ESTALE;
	if (error)
		table_release(table);
	return error == -ENOENT ? 0 : error;
}
