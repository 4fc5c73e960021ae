/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_SYMBOLS_SYMTAB_H
#define CORE_SYMBOLS_SYMTAB_H

#include "elf_file.h"
#include "table.h"

/*
 * Adds the functions in @file's symbol table of this @type; -ENOENT if it has none. A debug
 * file has the symbols, but only its @program knows where their addresses lie in it.
 */
int symtab_read(struct table *table, Elf *program, const struct elf_file *file, uint32_t type);

#endif
