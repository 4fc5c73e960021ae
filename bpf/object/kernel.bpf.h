/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's types, with only the fields that are shared among the programs.
 * libbpf finds their offsets at the load. A program that needs more declares a
 * flavour, such as struct task_struct___count.
 */
#ifndef BPF_OBJECT_KERNEL_BPF_H
#define BPF_OBJECT_KERNEL_BPF_H

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#define __kernel_type __attribute__((preserve_access_index))

#define MAX_PID_NS_LEVEL 32
#define SIGNAL_GROUP_EXIT 0x4

struct ns_common {
	unsigned int inum;
} __kernel_type;

struct pid_namespace {
	struct ns_common ns;
} __kernel_type;

struct upid {
	int nr;
	struct pid_namespace *ns;
} __kernel_type;

struct pid {
	unsigned int level;
	struct upid numbers[];
} __kernel_type;

struct kernfs_node {
	const char *name;
	__u64 id;
} __kernel_type;

struct cgroup_root {
	int hierarchy_id;
} __kernel_type;

struct cgroup_subsys_state {
	struct cgroup *cgroup;
	struct cgroup_subsys_state *parent;
} __kernel_type;

struct cgroup {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
	struct cgroup_root *root;
	struct cgroup_subsys_state *subsys[1];
} __kernel_type;

enum cgroup_subsys_id {
	perf_event_cgrp_id
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
} __kernel_type;

typedef struct {
	int counter;
} __kernel_type atomic_t;

struct signal_struct {
	atomic_t live;
	int group_exit_code;
	unsigned int flags;
} __kernel_type;

struct mm_struct {
	unsigned long arg_start, arg_end;
} __kernel_type;

struct task_struct {
	int pid, tgid;
	int exit_code;
	unsigned int flags;
	__u64 start_time;
	char comm[16];
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct signal_struct *signal;
	struct mm_struct *mm;
	struct css_set *cgroups;
	struct bpf_local_storage *bpf_storage;
} __kernel_type;

struct linux_binprm {
	const char *filename;
} __kernel_type;

struct bpf_iter_meta {
	struct seq_file *seq;
} __kernel_type;

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
} __kernel_type;

#endif
