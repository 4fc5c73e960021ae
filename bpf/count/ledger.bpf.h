/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger has an entry for each owner, CPU and epoch. So adding needs no
 * atomics, and user space can take the last epoch's entries while we go on.
 */
#ifndef BPF_COUNT_LEDGER_BPF_H
#define BPF_COUNT_LEDGER_BPF_H

#include "slice.bpf.h"

const volatile __u32 count_nr_seats; /* for each CPU and epoch; a power of two */
const volatile __u64 count_crowded_at;
__u64 count_entries;
char count_blank[sizeof(struct count_task) + COUNT_MAX_WORDS * sizeof(__u64)];

/* An owner takes the seat that its hash names, and is then found without a call. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(__u32));
} sbmon_count_seats SEC(".maps");

/* For those whose seat was taken. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(key_size, sizeof(struct count_owner));
} sbmon_count_ledger SEC(".maps");

static __always_inline void *find_seat(const struct count_owner *key)
{
	__u32 row = count_seat_row(key->cpu, key->flags & OWNER_ODD_EPOCH);
	__u32 index = row * count_nr_seats +
		      (count_hash(key->cgroup + key->thread) & (count_nr_seats - 1));
	struct count_owner *seat = bpf_map_lookup_elem(&sbmon_count_seats, &index);

	if (!seat)
		return NULL;
	if (!seat->flags)
		*seat = *key;
	return same_owner(seat, key) ? seat + 1 : NULL;
}

static __noinline void *find_entry(void *ctx, const struct count_owner *key)
{
	void *entry = bpf_map_lookup_elem(&sbmon_count_ledger, key);
	struct record_prefix prefix;

	if (entry)
		return entry;
	if (bpf_map_update_elem(&sbmon_count_ledger, key, count_blank, BPF_NOEXIST)) {
		count_loss(key->cgroup && !count_by_task ? SBMON_LOSS_CGROUPS : SBMON_LOSS_TASKS);
		return NULL;
	}
	if (__sync_fetch_and_add(&count_entries, 1) == count_crowded_at)
		write_record(ctx, &prefix, RECORD_COUNT_CROWDED, 0);
	return bpf_map_lookup_elem(&sbmon_count_ledger, key);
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
	entry = find_seat(&key) ?: find_entry(ctx, &key);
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
