/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel tells of a loaded program. */
#ifndef BPF_PROGS_DETAILS_H
#define BPF_PROGS_DETAILS_H

#include <linux/bpf.h>
#include <stddef.h>

/* The kernel's own limits. */
#define PROG_MAX_MAPS 64
#define PROG_MAX_FUNCTIONS 257
#define PROG_MAX_NAME 512

struct details {
	struct bpf_prog_info info;	  /* its counts are cut to the arrays below */
	__u32 map_ids[4 * PROG_MAX_MAPS]; /* more can be bound after the load */
	__u64 addresses[PROG_MAX_FUNCTIONS];
	__u32 sizes[PROG_MAX_FUNCTIONS];
	struct bpf_func_info functions[PROG_MAX_FUNCTIONS];
	__u8 tags[PROG_MAX_FUNCTIONS][BPF_TAG_SIZE];
};

/* Returns a negative errno, and sets no error line: a program may go at any time. */
int details_read(int fd, struct details *details);

/* The types of the program that was named last; programs of one object share them. */
struct names {
	struct btf *btf;
	__u32 id;
};

/* Writes a function's symbol as the kernel has it: "bpf_prog_TAG_name". */
void details_symbol(const struct details *details, __u32 function, struct names *names,
		    char *symbol, size_t size);
void names_release(struct names *names);

#endif
