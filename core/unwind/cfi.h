/* SPDX-License-Identifier: GPL-2.0-only */
/* A binary's call frame information, and the steps that were made from it so far. */
#ifndef CORE_UNWIND_CFI_H
#define CORE_UNWIND_CFI_H

#include "step.h"
#include "symbols/elf_file.h"

struct cfi {
	struct elf_file file; /* detached */
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* only if there is a .debug_frame */
	struct step *steps;
	size_t size;  /* about how much memory the sections take */
	bool refused; /* one of them is too large, or damaged */
};

/* Reads @file, which may be slow. *@loaded is NULL if it is of no use. Only -ENOMEM is a failure.
 */
int cfi_load(const struct elf_file *file, struct cfi **loaded);
void cfi_free(struct cfi *cfi);

/* Never reads the file. @cfi may be NULL. Returns NULL if out of memory. */
const struct step *cfi_step(struct cfi *cfi, uint64_t offset);

#endif
