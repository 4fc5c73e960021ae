/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's types for BPF itself. */
#ifndef BPF_USAGE_TYPES_BPF_H
#define BPF_USAGE_TYPES_BPF_H

#include "object/common.bpf.h"
#include "shared.h"

typedef struct {
	__u64 value;
} u64_stats_t;

struct bpf_prog_stats {
	u64_stats_t cnt, nsecs;
} __kernel_type;

struct bpf_prog_aux {
	__u32 id;
	const char *attach_func_name;
} __kernel_type;

struct bpf_prog {
	__u16 pages;
	enum bpf_prog_type type;
	enum bpf_attach_type expected_attach_type;
	struct bpf_prog_stats *stats;
	struct bpf_prog_aux *aux;
} __kernel_type;

struct bpf_map {
	enum bpf_map_type map_type;
	__u32 max_entries;
	char name[16];
} __kernel_type;

struct bpf_array {
	void *ptrs[1]; /* as many as the map has entries */
} __kernel_type;

/* An element of an array map that holds pointers. */
static __always_inline void *array_pointer(const void *map, __u64 index)
{
	const char *pointers = (const char *)map + bpf_core_field_offset(struct bpf_array, ptrs);
	void *pointer = NULL;

	bpf_probe_read_kernel(&pointer, sizeof(pointer), pointers + index * sizeof(pointer));
	return pointer;
}

/* The verifier allows little arithmetic on a pointer that it knows; it forgets a copied one. */
static __always_inline char *plain_address(const void *pointer)
{
	char *address = NULL;

	bpf_probe_read_kernel(&address, sizeof(address), &pointer);
	return address;
}

#endif
