/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets libdw at a stranger's DWARF: only at the sections that are needed, and within a budget. */
#ifndef CORE_SYMBOLS_DEBUG_INFO_H
#define CORE_SYMBOLS_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "elf_file.h"

/*
 * Reads the debug sections of these names, which end with NULL, and hides the
 * others in @file for good. Their size, packed and unpacked, comes off *@budget.
 * NULL if they are missing, damaged or too large.
 */
Dwarf *debug_info_open(struct elf_file *file, const char *const *sections, uint64_t *budget);

/*
 * Where libdw runs out of memory, it would end the process. So all that reads
 * such a Dwarf runs as @work. Returns its result, or else -ENOMEM.
 */
int debug_info_read(int (*work)(void *context), void *context);

#endif
