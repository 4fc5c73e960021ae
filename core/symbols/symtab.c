// SPDX-License-Identifier: GPL-2.0-only
/* An ELF symbol table is read piece by piece, so that only its functions take memory. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "symtab.h"
#include "util.h"

#define MAX_ENTRIES_SIZE (256 << 20)
#define CHUNK_ENTRIES 1024
#define WINDOW_SIZE (4 << 20)
/* Symbols may share a name, of which each gets a copy. Real files come nowhere near this. */
#define MAX_NAMES_GROWTH 4

struct reader {
	struct table *table;
	Elf *program;
	const struct elf_file *file;
	GElf_Shdr entries, strings;

	/* A part of the strings. */
	char *window;
	size_t window_start, window_size;
};

/* Until it is named, the symbol has its offset in the strings, and as its rank whether it is
 * exported. */
static int add_entry(const struct reader *reader, const GElf_Sym *entry)
{
	int type = GELF_ST_TYPE(entry->st_info);
	struct symbol symbol = { .size = MIN(entry->st_size, UINT32_MAX),
				 .rank = GELF_ST_BIND(entry->st_info) != STB_LOCAL,
				 .name = entry->st_name };
	GElf_Shdr section;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || !entry->st_name ||
	    entry->st_name >= reader->strings.sh_size ||
	    !gelf_getshdr(elf_getscn(reader->file->elf, entry->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    entry->st_value - section.sh_addr >= section.sh_size ||
	    !elf_address_to_offset(reader->program, entry->st_value, &symbol.start))
		return 0;
	/* Assembly code often states no size. Only this table lists all that could follow it. */
	if (!symbol.size && reader->entries.sh_type == SHT_SYMTAB) {
		symbol.size = MIN(section.sh_addr + section.sh_size - entry->st_value, UINT32_MAX);
		symbol.open_ended = true;
	}
	return table_add_unnamed(reader->table, &symbol);
}

static GElf_Sym widen(const Elf32_Sym *entry)
{
	return (GElf_Sym){ entry->st_name,  entry->st_info,  entry->st_other,
			   entry->st_shndx, entry->st_value, entry->st_size };
}

static int add_entries(const struct reader *reader)
{
	Elf *elf = reader->file->elf;
	size_t size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
	union {
		Elf32_Sym narrow[CHUNK_ENTRIES];
		Elf64_Sym wide[CHUNK_ENTRIES];
	} chunk;
	int error = 0;

	for (size_t done = 0, all = reader->entries.sh_size / size; !error && done < all;
	     done += CHUNK_ENTRIES) {
		size_t count = MIN(all - done, CHUNK_ENTRIES);
		Elf_Data data = { .d_buf = &chunk,
				  .d_type = ELF_T_SYM,
				  .d_version = EV_CURRENT,
				  .d_size = count * size };

		if (!elf_file_read(reader->file, reader->entries.sh_offset + done * size, &chunk,
				   data.d_size) ||
		    !gelf_xlatetom(elf, &data, &data, elf_getident(elf, NULL)[EI_DATA]))
			return -ENOEXEC;
		for (size_t i = 0; !error && i < count; i++) {
			GElf_Sym entry =
				size == sizeof(entry) ? chunk.wide[i] : widen(&chunk.narrow[i]);

			error = add_entry(reader, &entry);
		}
	}
	return error;
}

/* Without its version. The offsets must rise, unless all strings fit into the window. */
static const char *read_name(struct reader *reader, size_t offset, size_t *length)
{
	size_t all = reader->strings.sh_size, most = MIN(all - offset, SYMBOL_MAX_NAME);
	const char *name, *version;

	if (offset + most > reader->window_start + reader->window_size) {
		reader->window_start = all > WINDOW_SIZE ? offset : 0;
		reader->window_size = MIN(all - reader->window_start, WINDOW_SIZE);
		if (!elf_file_read(reader->file, reader->strings.sh_offset + reader->window_start,
				   reader->window, reader->window_size))
			return NULL;
	}
	name = reader->window + (offset - reader->window_start);
	*length = strnlen(name, most);
	version = memchr(name, '@', *length);
	if (version)
		*length = version - name;
	return name;
}

static int by_name(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return a->name < b->name ? -1 : a->name > b->name;
}

static int name_symbols(struct reader *reader, size_t first)
{
	size_t left = MAX_NAMES_GROWTH * (reader->entries.sh_size + reader->strings.sh_size);
	struct table *table = reader->table;
	size_t end = table->count, length;
	int error = 0;

	if (reader->strings.sh_size > WINDOW_SIZE && end > first)
		qsort(table->all + first, end - first, sizeof(*table->all), by_name);
	/* Each is added again, at or before its place. */
	table->count = first;
	for (size_t i = first; !error && i < end; i++) {
		struct symbol symbol = table->all[i];
		const char *name = read_name(reader, symbol.name, &length);

		if (!name || length > left)
			return name ? -EFBIG : -ENOEXEC;
		left -= length;
		symbol.rank = symbol.open_ended || !symbol.size ?
				      0 :
				      alias_rank(name, length, symbol.rank);
		/* On Arm, "$x" and "$d" only tell code from data. */
		if (length && *name != '$')
			error = table_add(table, &symbol, name, length);
	}
	return error;
}

static bool is_plain(const struct elf_file *file, const GElf_Shdr *header, uint64_t max_size)
{
	return header->sh_type != SHT_NOBITS && !(header->sh_flags & SHF_COMPRESSED) &&
	       header->sh_size <= MIN(max_size, elf_file_credit(file));
}

int symtab_read(struct table *table, Elf *program, const struct elf_file *file, uint32_t type)
{
	struct reader reader = { .table = table, .program = program, .file = file };
	size_t first = table->count;
	Elf_Scn *section = NULL;
	int error;

	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, &reader.entries) && reader.entries.sh_type == type)
			break;
	if (!section ||
	    !gelf_getshdr(elf_getscn(file->elf, reader.entries.sh_link), &reader.strings))
		return -ENOENT;
	if (!is_plain(file, &reader.entries, MAX_ENTRIES_SIZE) ||
	    !is_plain(file, &reader.strings, UINT32_MAX))
		return -EFBIG;
	reader.window = malloc(MIN(reader.strings.sh_size + 1, WINDOW_SIZE));
	if (!reader.window)
		return fail_no_memory();
	error = add_entries(&reader) ?: name_symbols(&reader, first);
	free(reader.window);
	return error;
}
