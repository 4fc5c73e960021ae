// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <lzma.h>
#include <stdlib.h>
#include <sys/param.h>

#include "debug_file.h"
#include "load.h"
#include "symtab.h"
#include "util.h"

#define MAX_MINI_DEBUG_SIZE (64 << 20)

/* Fedora and its kin keep the symbols that are not exported in a small packed ELF file. */
static int read_mini_debug(struct table *table, const struct elf_file *file)
{
	size_t limit = MIN(MAX_MINI_DEBUG_SIZE, elf_file_credit(file)), read = 0, size = 0;
	Elf_Data *packed = elf_read_section(elf_find_section(file->elf, ".gnu_debugdata"), limit);
	uint64_t memory_limit = 2ULL * MAX_MINI_DEBUG_SIZE;
	struct elf_file mini;
	uint8_t *image;
	int error = 0;

	if (!packed)
		return 0;
	image = malloc(limit); /* only the pages that are written cost memory */
	if (!image)
		return fail_no_memory();
	if (lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed->d_buf, &read, packed->d_size,
				      image, &size, limit) == LZMA_OK &&
	    !elf_file_open_image(&mini, image, size)) {
		error = symtab_read(table, file->elf, &mini, SHT_SYMTAB);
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
	error = symtab_read(table, program->elf, &debug, SHT_SYMTAB);
	if (!elf_file_is_intact(&debug))
		error = -ESTALE;
	elf_file_close(&debug);
	return error;
}

int load_elf_symbols(struct table *table, const struct binary *binary,
		     const struct mapping_owner *owner, const struct elf_file *file)
{
	int error = symtab_read(table, file->elf, file, SHT_SYMTAB);

	if (error == -ENOENT)
		error = read_debug_file(table, binary, owner, file);
	if (error == -ENOENT)
		error = symtab_read(table, file->elf, file, SHT_DYNSYM);
	if (!error || error == -ENOENT)
		error = read_mini_debug(table, file);

	if (!elf_file_is_intact(file))
		error = -ESTALE;
	if (error)
		table_release(table);
	return error == -ENOENT ? 0 : error;
}
