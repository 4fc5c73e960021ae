/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's call frame information, and the steps that were made from it so far. */
#ifndef CORE_UNWIND_CFI_H
#define CORE_UNWIND_CFI_H

#include "step.h"
#include "symbols/binary.h"

struct cfi {
	uintptr_t binary;
	UT_hash_handle hh;
	struct elf_file file; /* detached; its elf is NULL if it cannot be used */
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* only if there is a .debug_frame */
	struct step *steps;
	size_t size; /* about how much memory the sections take */
};

/* Reads the file, which may be slow. NULL only if out of memory. */
struct cfi *cfi_load(const struct mapping *mapping, int32_t pid);
void cfi_free(struct cfi *cfi);

/* Never reads the file. Adds what it allocates to *@size. NULL if out of memory. */
const struct step *cfi_step(struct cfi *cfi, uint64_t offset, size_t *size);

#endif
