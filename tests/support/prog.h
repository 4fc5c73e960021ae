/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Loads tiny BPF programs. Workloads include this too. It does without libbpf,
 * whose feature probes would be loads of their own.
 */
#ifndef TESTS_SUPPORT_PROG_H
#define TESTS_SUPPORT_PROG_H

#include <errno.h>
#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns a socket filter's descriptor, or -1 with errno set. */
static inline int prog_load_code(const char *name, const struct bpf_insn *code, size_t count)
{
	union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				.insn_cnt = count,
				.insns = (uintptr_t)code,
				.license = (uintptr_t) "GPL" };
	int fd;

	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	/* The verifier gives up if a signal is pending, even one that only stops us. */
	do
		fd = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr,
				  offsetof(union bpf_attr, prog_ifindex));
	while (fd < 0 && errno == EAGAIN);
	return fd;
}

/* It returns 0. Closing the descriptor unloads it. */
static inline int prog_load(const char *name)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
					 { .code = BPF_JMP | BPF_EXIT } };

	return prog_load_code(name, code, 2);
}

/* All zero on failure. */
static inline struct bpf_prog_info prog_info(int fd)
{
	struct bpf_prog_info info = {};
	union bpf_attr attr = { .info = { fd, sizeof(info), (uintptr_t)&info } };

	syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr.info));
	return info;
}

#endif
