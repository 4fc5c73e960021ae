/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A slice is the time for which a CPU has one owner. When it ends, the clock
 * and the PMU are read, and the differences are added to the accumulator.
 */
#ifndef BPF_COUNT_SLICE_BPF_H
#define BPF_COUNT_SLICE_BPF_H

#include "count/shared.h"
#include "pmu.bpf.h"

#define MAX_MOVES 8

struct sched_entity___count {
	__u64 sum_exec_runtime, prev_sum_exec_runtime;
} __kernel_type;

struct task_struct___count {
	int on_cpu, wake_cpu, prio;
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
/* If only PMU events are counted, the first one's enabled time saves reading the clock. */
const volatile bool count_time_from_pmu;

static __always_inline bool same_owner(const struct count_owner *one,
				       const struct count_owner *other)
{
	return one->flags == other->flags && one->cgroup == other->cgroup &&
	       (!count_by_task ||
		(one->thread == other->thread && one->start_time == other->start_time));
}

static __always_inline __u32 nr_words(void)
{
	return COUNT_WORDS(count_nr_pmu_events);
}

static __noinline void read_events(struct cpu *cpu, __u64 elapsed)
{
	for (__u32 slot = 0; slot < count_nr_pmu_events; slot++) {
		__u32 alive = read_event(map_of(slot), &cpu->readings[slot],
					 &cpu->words[COUNT_WORDS(slot)], elapsed);

		cpu->advanced |= alive << slot;
	}
}

/* Brings the time and the PMU events in the words up to date. */
static __always_inline void read_clocks(struct cpu *cpu)
{
	__u64 now = count_time_from_pmu ? cpu->since : bpf_ktime_get_ns();
	__u64 elapsed = now - cpu->since;

	cpu->words[WORD_TIME] += elapsed;
	cpu->since = now;
	if (count_nr_pmu_events)
		read_events(cpu, elapsed);
	if (count_time_from_pmu)
		cpu->words[WORD_TIME] = cpu->words[WORD_PMU + 1];
}

/* When the clocks were read, just now. */
static __always_inline __u64 time_read(const struct cpu *cpu)
{
	return count_time_from_pmu ? bpf_ktime_get_ns() : cpu->since;
}

static __always_inline void clear_words(struct cpu *cpu)
{
	for (__u32 i = 0; i < nr_words(); i++)
		cpu->words[i] = 0;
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
	time = less_by(cpu->words[WORD_TIME], less_by(time_read(cpu), move->time));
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
