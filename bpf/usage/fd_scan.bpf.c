// SPDX-License-Identifier: GPL-2.0-only
/* Finds what keeps programs loaded: links, open files and tail-call maps. */
#include <linux/magic.h>

#include "types.bpf.h"

/* Newer than our oldest headers. */
#define LINK_TYPE_TCX 11
/* An iterator's output for one object must fit its buffer of eight pages. */
#define MAX_TAIL_CALLS 256
#define MAX_TAIL_CALL_SLOTS 65536
#define SLOTS_AT_ONCE 256

struct bpf_link {
	enum bpf_link_type type;
	struct bpf_prog *prog;
} __kernel_type;

struct tracepoint {
	const char *name;
} __kernel_type;

struct bpf_raw_event_map {
	struct tracepoint *tp;
} __kernel_type;

struct net_device {
	char name[16];
} __kernel_type;

/* Each of these starts with its struct bpf_link. */
struct bpf_raw_tp_link {
	struct bpf_raw_event_map *btp;
} __kernel_type;

struct bpf_cgroup_link {
	struct cgroup *cgroup;
} __kernel_type;

struct bpf_xdp_link {
	struct net_device *dev;
} __kernel_type;

struct tcx_link {
	struct net_device *dev;
} __kernel_type;

struct bpf_perf_link {
	struct file *perf_file;
} __kernel_type;

struct trace_event_call {
	char *name; /* one or the other */
	struct tracepoint *tp;
} __kernel_type;

struct pmu {
	const char *name;
} __kernel_type;

struct perf_event {
	struct pmu *pmu;
	struct bpf_prog *prog;
	struct trace_event_call *tp_event;
} __kernel_type;

struct sk_filter {
	struct bpf_prog *prog;
} __kernel_type;

struct sock {
	struct sk_filter *sk_filter;
} __kernel_type;

struct socket {
	struct sock *sk;
} __kernel_type;

struct super_block {
	unsigned long s_magic;
} __kernel_type;

struct inode {
	struct super_block *i_sb;
} __kernel_type;

struct qstr {
	const unsigned char *name;
} __kernel_type;

struct dentry {
	struct qstr d_name;
} __kernel_type;

struct path {
	struct dentry *dentry;
} __kernel_type;

struct file {
	struct path f_path;
	struct inode *f_inode;
	void *private_data;
} __kernel_type;

struct task_struct___fd_scan {
	char comm[16];
} __kernel_type;

struct bpf_iter__bpf_link {
	struct bpf_iter_meta *meta;
	struct bpf_link *link;
} __kernel_type;

struct bpf_iter__bpf_map {
	struct bpf_iter_meta *meta;
	struct bpf_map *map;
} __kernel_type;

struct bpf_iter__task_file {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
	struct file *file;
} __kernel_type;

/* @name is a kernel address, or NULL. Classic filters are programs too, but have no id. */
static __always_inline bool fill_reference(struct reference_item *item, const struct bpf_prog *prog,
					   __u32 kind, __u64 number, const char *name)
{
	*item = (struct reference_item){ .id = BPF_CORE_READ(prog, aux, id),
					 .kind = kind,
					 .number = number };
	if (!item->id)
		return false;
	bpf_probe_read_kernel_str(item->name, sizeof(item->name), name);
	return true;
}

static __always_inline void write_reference(struct seq_file *seq, const struct bpf_prog *prog,
					    __u32 kind, __u64 number, const char *name)
{
	struct reference_item item;

	if (fill_reference(&item, prog, kind, number, name))
		bpf_seq_write(seq, &item, sizeof(item));
}

static __always_inline const char *device_name(struct net_device *device)
{
	return device ? device->name : NULL;
}

/*
 * A probe has its name where a tracepoint has a struct that points to its name.
 * The flag that tells them apart moves between kernels, but text is no valid address.
 */
static __always_inline const char *event_name(struct perf_event *event)
{
	struct trace_event_call *call = BPF_CORE_READ(event, tp_event);
	const char *name;
	char first;

	if (!call)
		return BPF_CORE_READ(event, pmu, name);
	name = BPF_CORE_READ(call, tp, name);
	return bpf_probe_read_kernel(&first, 1, name) ? BPF_CORE_READ(call, name) : name;
}

SEC("iter/bpf_link")
int sbmon_fd_scan_links(struct bpf_iter__bpf_link *ctx)
{
	struct bpf_link *link = ctx->link;
	const char *name;
	__u64 number = 0;
	__u32 type;

	if (!link)
		return 0;
	link = (void *)plain_address(link);
	type = BPF_CORE_READ(link, type);
	name = BPF_CORE_READ(link, prog, aux, attach_func_name);

	if (type == BPF_LINK_TYPE_RAW_TRACEPOINT)
		name = BPF_CORE_READ((struct bpf_raw_tp_link *)link, btp, tp, name);
	else if (type == BPF_LINK_TYPE_PERF_EVENT)
		name = event_name(
			BPF_CORE_READ((struct bpf_perf_link *)link, perf_file, private_data));
	else if (type == BPF_LINK_TYPE_CGROUP && bpf_core_type_exists(struct bpf_cgroup_link))
		number = BPF_CORE_READ((struct bpf_cgroup_link *)link, cgroup, kn, id);
	else if (type == BPF_LINK_TYPE_XDP && bpf_core_type_exists(struct bpf_xdp_link))
		name = device_name(BPF_CORE_READ((struct bpf_xdp_link *)link, dev));
	else if (type == LINK_TYPE_TCX && bpf_core_type_exists(struct tcx_link))
		name = device_name(BPF_CORE_READ((struct tcx_link *)link, dev));
	write_reference(ctx->meta->seq, BPF_CORE_READ(link, prog), type, number, name);
	return 0;
}

/* A name's first eight bytes, as a number. */
static __always_inline __u64 word_of(const char *name)
{
	__u64 word;

	__builtin_memcpy(&word, name, sizeof(word));
	return word;
}

static __always_inline struct bpf_prog *prog_of_anonymous(struct seq_file *seq, struct file *file)
{
	void *object = BPF_CORE_READ(file, private_data);
	struct bpf_prog *prog;
	__u64 name = 0;

	/* The addresses of the files' operations would be surer, but they take kallsyms. */
	bpf_probe_read_kernel(&name, sizeof(name), BPF_CORE_READ(file, f_path.dentry, d_name.name));
	if (name == word_of("bpf-prog"))
		return object;
	if (name == word_of("bpf_link") || name == word_of("bpf-link"))
		return BPF_CORE_READ((struct bpf_link *)object, prog);
	if (name != word_of("[perf_event]"))
		return NULL;
	prog = BPF_CORE_READ((struct perf_event *)object, prog);
	if (prog)
		write_reference(seq, prog, BPF_LINK_TYPE_PERF_EVENT, 0, event_name(object));
	return prog;
}

static __always_inline struct bpf_prog *prog_of_socket(struct seq_file *seq, struct file *file)
{
	struct socket *socket = BPF_CORE_READ(file, private_data);
	struct sk_filter *filter = BPF_CORE_READ(socket, sk, sk_filter);
	struct bpf_prog *prog = filter ? BPF_CORE_READ(filter, prog) : NULL;

	/* A socket's file is named after its protocol. */
	if (prog)
		write_reference(seq, prog, REFERENCE_SOCKET, 0,
				(const char *)BPF_CORE_READ(file, f_path.dentry, d_name.name));
	return prog;
}

SEC("iter/task_file")
int sbmon_fd_scan_files(struct bpf_iter__task_file *ctx)
{
	struct task_struct *task = ctx->task;
	struct seq_file *seq = ctx->meta->seq;
	struct task_struct___fd_scan *leader;
	struct file *file = ctx->file;
	struct bpf_prog *prog = NULL;
	unsigned long magic;

	if (!task || !file)
		return 0;
	magic = file->f_inode->i_sb->s_magic;
	if (magic == ANON_INODE_FS_MAGIC)
		prog = prog_of_anonymous(seq, file);
	else if (magic == SOCKFS_MAGIC)
		prog = prog_of_socket(seq, file);
	if (!prog)
		return 0;
	leader = (void *)BPF_CORE_READ(task, group_leader);
	write_reference(seq, prog, REFERENCE_HOLDER, task_pid(task), leader->comm);
	return 0;
}

struct tails {
	struct bpf_map *map;
	struct bpf_prog *last;
	__u32 nr_slots, count;
	struct reference_item items[MAX_TAIL_CALLS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct tails);
} sbmon_fd_scan_found SEC(".maps");

/* These two are global, so as to be verified once each: bpf_loop() would need the JIT. */
__noinline int visit_slot(struct tails *tails, __u32 index)
{
	struct bpf_prog *prog;
	__u64 count;

	if (!tails || index >= tails->nr_slots)
		return 0;
	prog = array_pointer(tails->map, index);
	count = tails->count;
	if (!prog || prog == tails->last || count >= MAX_TAIL_CALLS)
		return 0;
	tails->last = prog;
	tails->count += fill_reference(&tails->items[count], prog, REFERENCE_TAIL_CALL, 0,
				       tails->map->name);
	return 0;
}

__noinline int visit_slots(struct tails *tails, __u32 first)
{
	if (!tails || first >= tails->nr_slots)
		return 0;
	for (__u32 i = 0; i < SLOTS_AT_ONCE; i++)
		visit_slot(tails, first + i);
	return 0;
}

SEC("iter/bpf_map")
int sbmon_fd_scan_tails(struct bpf_iter__bpf_map *ctx)
{
	struct tails *tails = bpf_map_lookup_elem(&sbmon_fd_scan_found, &(__u32){ 0 });
	struct bpf_map *map = ctx->map;
	__u64 count;

	if (!tails || !map || map->map_type != BPF_MAP_TYPE_PROG_ARRAY)
		return 0;
	tails->map = (void *)plain_address(map);
	tails->last = NULL;
	tails->nr_slots = map->max_entries;
	tails->count = 0;
	for (__u32 first = 0; first < MAX_TAIL_CALL_SLOTS; first += SLOTS_AT_ONCE)
		visit_slots(tails, first);
	count = tails->count;
	if (count <= MAX_TAIL_CALLS)
		bpf_seq_write(ctx->meta->seq, tails->items, count * sizeof(*tails->items));
	return 0;
}
