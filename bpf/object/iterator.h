/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs loaded iterator programs. */
#ifndef BPF_OBJECT_ITERATOR_H
#define BPF_OBJECT_ITERATOR_H

#include <stddef.h>

struct bpf_program;

typedef int (*item_visitor)(const void *item, void *context);

/* Returns a descriptor for one pass, which keeps the program loaded. */
int iterator_open(const struct bpf_program *program);

/* In any thread: hands @visit each @item_size bytes that it writes. @visit may be NULL. */
int iterator_read(int fd, size_t item_size, item_visitor visit, void *context);

/* Both, for a pass that cannot block. */
int iterator_run(const struct bpf_program *program, size_t item_size, item_visitor visit,
		 void *context);

#endif
