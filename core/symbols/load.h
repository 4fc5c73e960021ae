/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads symbols from where each kind of binary keeps them. All of this is safe
 * in any thread. On failure the table is left empty.
 */
#ifndef CORE_SYMBOLS_LOAD_H
#define CORE_SYMBOLS_LOAD_H

#include "binary.h"

int load_elf_symbols(struct table *table, const struct binary *binary,
		     const struct mapping_owner *owner, const struct elf_file *file);

/* A NULL @image stands for the running kernel. */
int load_kernel_symbols(struct table *table, const struct search *search,
			const struct kernel_image *image);

/* From the start of a perf-PID.map, as it is now. @fd stays open. */
int load_jit_symbols(struct table *table, int fd);

#endif
