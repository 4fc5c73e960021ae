/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libbpf searches all of the kernel's types once for each that a program
 * names, which would be a third of a start. It gets an excerpt instead.
 */
#ifndef BPF_OBJECT_TYPES_H
#define BPF_OBJECT_TYPES_H

struct btf;

/* Writes to @fd the kernel's types that @ours names. Returns a bare negative errno. */
int types_write_excerpt(const struct btf *ours, int fd);

#endif
