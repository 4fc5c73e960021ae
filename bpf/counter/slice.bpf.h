/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A slice is the time for which a CPU has one owner. When it ends, the clock
 * and the PMU are read, and the differences are added to the ledger.
 */
#ifndef BPF_COUNTER_SLICE_BPF_H
#define BPF_COUNTER_SLICE_BPF_H

#include "counter/shared.h"
#include "pmu.bpf.h"

#define MAX_MOVES 8

struct sched_entity___count {
	__u64 sum_exec_runtime;
} __kernel_type;

struct task_struct___count {
	int on_cpu, wake_cpu;
	struct sched_entity___count se;
	unsigned long nvcsw, nivcsw;
	unsigned long min_flt, maj_flt;
	char comm[16];
} __kernel_type;

/* What the mover of a running task leaves for the task's CPU. */
struct move {
	struct task_struct *task;
	__u64 time, cgroup;
	__u64 minor_faults, major_faults;
};

struct cpu {
	struct count_owner owner;
	__u32 epoch;
	__s32 root;
	__u32 advanced;
	bool on, busy;
	__u8 moves_written, moves_read;
	/* The running task, and its faults as far as they are in the words. */
	struct task_struct *task;
	__u64 minor_faults, major_faults;
	__u64 since;
	__u64 words[COUNT_MAX_WORDS];

	struct bpf_perf_event_value readings[COUNT_MAX_PMU_EVENTS];
	struct count_task identity;
	__u64 part[COUNT_MAX_WORDS];
	struct move moves[MAX_MOVES];
};

const volatile bool count_by_task;
const volatile __u32 count_nr_pmu_events;
const volatile __u64 count_crowded_at;
__u64 count_entries;
char count_blank[sizeof(struct count_task) + COUNT_MAX_WORDS * sizeof(__u64)];

/*
 * The key includes the CPU, so adding needs no atomics. It also includes the
 * epoch, so user space can take the entries of the last one while we go on.
 */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(struct count_owner));
	__uint(value_size, sizeof(count_blank));
} sbmon_count_ledger SEC(".maps");

static __always_inline __u32 nr_words(void)
{
	return COUNT_WORDS(count_nr_pmu_events);
}

/* Not inlined, as the verifier would go through all the slots at each call. */
static __noinline void read_events(struct cpu *cpu, __u64 elapsed)
{
#define READ_EVENT(slot)                                                            \
	if (count_nr_pmu_events <= slot)                                            \
		return;                                                             \
	cpu->advanced |= (__u32)read_event(&sbmon_pmu_##slot, &cpu->readings[slot], \
					   &cpu->words[COUNT_WORDS(slot)], elapsed) \
			 << slot;
	FOR_EACH_SLOT(READ_EVENT)
}

/* Brings the time and the PMU events in the words up to date. */
static __always_inline void read_clocks(struct cpu *cpu)
{
	__u64 now = bpf_ktime_get_ns(), elapsed = now - cpu->since;

	cpu->words[WORD_TIME] += elapsed;
	cpu->since = now;
	if (count_nr_pmu_events)
		read_events(cpu, elapsed);
}

static __always_inline void *open_entry(void *ctx, const struct count_owner *key)
{
	struct note_prefix prefix;

	if (bpf_map_update_elem(&sbmon_count_ledger, key, count_blank, BPF_NOEXIST))
		return NULL;
	if (__sync_fetch_and_add(&count_entries, 1) == count_crowded_at)
		write_note(ctx, &prefix, NOTE_COUNT_CROWDED, 0);
	return bpf_map_lookup_elem(&sbmon_count_ledger, key);
}

static __always_inline void name_entry(struct count_task *entry, const struct cpu *cpu)
{
	struct task_struct *task = cpu->task;
	struct task_struct___count *thread = (void *)task,
				   *leader = (void *)BPF_CORE_READ(task, group_leader);

	*entry = cpu->identity;
	entry->named = cpu->since;
	bpf_core_read(entry->comm, sizeof(entry->comm), &thread->comm);
	bpf_core_read(entry->process_comm, sizeof(entry->process_comm), &leader->comm);
}

static __always_inline void charge_inline(void *ctx, struct cpu *cpu, const __u64 *words)
{
	struct count_owner key = cpu->owner;
	void *entry;

	if (!(key.flags & OWNER_COUNTED))
		return;
	key.cpu = bpf_get_smp_processor_id();
	key.flags |= cpu->epoch & 1 ? OWNER_ODD_EPOCH : 0;
	entry = bpf_map_lookup_elem(&sbmon_count_ledger, &key) ?: open_entry(ctx, &key);
	if (!entry) {
		count_loss(key.cgroup && !count_by_task ? SBMON_LOSS_CGROUPS : SBMON_LOSS_TASKS);
		return;
	}
	if (count_by_task) {
		name_entry(entry, cpu);
		entry += sizeof(struct count_task);
	}
	for (__u32 i = 0; i < nr_words(); i++)
		((__u64 *)entry)[i] += words[i];
}

/* For the rare paths. Where returns are guarded against speculation, a call is too dear for the
 * usual one. */
static __noinline void charge(void *ctx, struct cpu *cpu, const __u64 *words)
{
	charge_inline(ctx, cpu, words);
}

static __always_inline __u64 less_by(__u64 value, __u64 amount)
{
	return value > amount ? value - amount : 0;
}

/*
 * Takes what came before @move out of the words. The mover could read the
 * task, but not this CPU's PMU, whose counts are shared out by time.
 */
__noinline int count_take_part(struct cpu *cpu, const struct move *move, bool switched)
{
	__u64 time, share;

	if (!cpu || !move)
		return 0;
	time = less_by(cpu->words[WORD_TIME], less_by(cpu->since, move->time));
	share = share_of(time, cpu->words[WORD_TIME]);
	cpu->part[WORD_TIME] = time;
	cpu->part[WORD_SWITCHES] = less_by(cpu->words[WORD_SWITCHES], switched);
	cpu->part[WORD_MINOR_FAULTS] =
		less_by(cpu->words[WORD_MINOR_FAULTS], cpu->minor_faults - move->minor_faults);
	cpu->part[WORD_MAJOR_FAULTS] =
		less_by(cpu->words[WORD_MAJOR_FAULTS], cpu->major_faults - move->major_faults);
	for (__u32 i = WORD_PMU; i < nr_words(); i++)
		cpu->part[i] = take_share(cpu->words[i], share);
	for (__u32 i = 0; i < nr_words(); i++)
		cpu->words[i] -= cpu->part[i];
	return 0;
}

#endif
