/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The accumulator has an entry for each owner, CPU and epoch. So adding needs no
 * atomics, and user space can take the last epoch's entries while we go on.
 */
#ifndef BPF_COUNT_ACCUMULATOR_BPF_H
#define BPF_COUNT_ACCUMULATOR_BPF_H

#include "slice.bpf.h"

const volatile __u32 count_index_width; /* for each CPU and epoch; a power of two */
const volatile __u64 count_watermark;
__u64 count_entries;
char count_blank[sizeof(struct count_task) + COUNT_MAX_WORDS * sizeof(__u64)];

/* A direct-mapped index: an owner in its slot is found without a helper call. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
} sbmon_count_index SEC(".maps");

/* For owners whose slot was taken. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(key_size, sizeof(struct count_owner));
} sbmon_count_accumulator SEC(".maps");

static __always_inline void *find_in_index(const struct count_owner *key)
{
	__u32 row = count_index_row(key->cpu, key->flags & OWNER_ODD_EPOCH);
	__u32 index = row * count_index_width +
		      (count_hash(key->cgroup + key->thread) & (count_index_width - 1));
	struct count_owner *slot = bpf_map_lookup_elem(&sbmon_count_index, &index);

	if (!slot)
		return NULL;
	if (!slot->flags)
		*slot = *key;
	return same_owner(slot, key) ? slot + 1 : NULL;
}

static __noinline void *find_entry(void *ctx, const struct count_owner *key)
{
	void *entry = bpf_map_lookup_elem(&sbmon_count_accumulator, key);
	struct record_prefix prefix;

	if (entry)
		return entry;
	if (bpf_map_update_elem(&sbmon_count_accumulator, key, count_blank, BPF_NOEXIST)) {
		count_loss(key->cgroup && !count_by_task ? SBMON_LOSS_CGROUPS : SBMON_LOSS_TASKS);
		return NULL;
	}
	if (__sync_fetch_and_add(&count_entries, 1) == count_watermark)
		write_record(ctx, &prefix, RECORD_WAKEUP, 0);
	return bpf_map_lookup_elem(&sbmon_count_accumulator, key);
}

/* Adds @words to the entry of the CPU's owner. */
static __always_inline void charge_inline(void *ctx, struct cpu *cpu, const __u64 *words)
{
	struct count_owner key = cpu->owner;
	void *entry;

	if (!(key.flags & OWNER_COUNTED))
		return;
	key.cpu = bpf_get_smp_processor_id();
	key.flags |= cpu->epoch & 1 ? OWNER_ODD_EPOCH : 0;
	entry = find_in_index(&key) ?: find_entry(ctx, &key);
	if (!entry)
		return;
	if (count_by_task) {
		*(struct count_task *)entry = cpu->identity;
		entry += sizeof(struct count_task);
	}
	for (__u32 i = 0; i < nr_words(); i++)
		((__u64 *)entry)[i] += words[i];
}

/* For the rare paths: where returns are guarded against speculation, each call is dear. */
static __noinline void charge(void *ctx, struct cpu *cpu, const __u64 *words)
{
	charge_inline(ctx, cpu, words);
}

#endif
