// SPDX-License-Identifier: GPL-2.0-only
/* Reads every program's statistics in one pass. By id, each would take four system calls. */
#include "types.bpf.h"

const volatile __u32 usage_nr_cpus;

struct bpf_iter__bpf_prog {
	struct bpf_iter_meta *meta;
	struct bpf_prog *prog;
} __kernel_type;

/*
 * Statistics are per-CPU data, and no helper follows a pointer to that. But all
 * such data of one CPU lies at the same distance from its pointer, and this
 * map's only element tells how far.
 */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} sbmon_usage_percpu SEC(".maps");

struct sum {
	long distance; /* from that map's element to the statistics, on any CPU */
	struct usage_item item;
};

/* Global, so as to be verified once: bpf_loop() would need the JIT. */
__noinline int add_cpu(__u32 cpu, struct sum *sum)
{
	__u32 first = 0;
	void *element = bpf_map_lookup_percpu_elem(&sbmon_usage_percpu, &first, cpu);
	struct bpf_prog_stats *stats;

	if (!element || !sum)
		return 0;
	stats = (void *)(plain_address(element) + sum->distance);
	sum->item.runs += BPF_CORE_READ(stats, cnt).value;
	sum->item.run_ns += BPF_CORE_READ(stats, nsecs).value;
	return 0;
}

SEC("iter/bpf_prog")
int sbmon_usage_read(struct bpf_iter__bpf_prog *ctx)
{
	struct bpf_prog *prog = ctx->prog;
	struct sum sum = {};

	if (!prog)
		return 0;
	sum.item.id = prog->aux->id;
	sum.item.pages = prog->pages;
	sum.item.type = prog->type;
	sum.item.attach_type = prog->expected_attach_type;
	sum.distance = (char *)BPF_CORE_READ(prog, stats) -
		       (char *)array_pointer(plain_address(&sbmon_usage_percpu), 0);
	for (__u32 cpu = 0; cpu < usage_nr_cpus; cpu++)
		add_cpu(cpu, &sum);
	bpf_seq_write(ctx->meta->seq, &sum.item, sizeof(sum.item));
	return 0;
}
