/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a PMU event on this CPU. */
#ifndef BPF_COUNT_PMU_BPF_H
#define BPF_COUNT_PMU_BPF_H

#include "object/common.bpf.h"

#define SHARE_BITS 16
#define MAX_ERRNO 4095

enum perf_event_state {
	PERF_EVENT_STATE_INACTIVE,
	PERF_EVENT_STATE_ACTIVE
};

struct perf_event___count {
	enum perf_event_state state;
	__u64 total_time_enabled, total_time_running;
} __kernel_type;

struct bpf_event_entry___count {
	struct perf_event___count *event;
} __kernel_type;

struct bpf_array___count {
	void *ptrs[1];
} __kernel_type;

/* Some 6.12 stable kernels offer bpf_perf_event_read_value() to no program. */
const volatile bool count_lacks_read_value;

/* A map for each PMU event, since each is shared by itself. A map of maps is slow to fill. */
/* clang-format off */
#define FOR_EACH_SLOT(do) \
	do(0) do(1) do(2) do(3) do(4) do(5) do(6) do(7) do(8) do(9) do(10) do(11) do(12) do(13) \
	do(14) do(15) do(16) do(17) do(18) do(19) do(20) do(21) do(22) do(23) do(24) do(25) do(26) \
	do(27) do(28) do(29) do(30) do(31)
/* clang-format on */

struct pmu_map {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
};

#define DEFINE_MAP(slot) struct pmu_map sbmon_pmu_##slot SEC(".maps");
FOR_EACH_SLOT(DEFINE_MAP)

/* A chain and no switch, so that the verifier finds the unused slots in one stretch. */
static __always_inline void *map_of(__u32 slot)
{
	void *map;

#define TRY_MAP(index)            \
	map = &sbmon_pmu_##index; \
	barrier_var(map);         \
	if (slot <= index)        \
		return map;
	FOR_EACH_SLOT(TRY_MAP)
	return map;
}

/* A fraction in fixed point, and that much of @value. */
static __always_inline __u64 share_of(__u64 part, __u64 whole)
{
	return part >= whole ? 1 << SHARE_BITS : (part << SHARE_BITS) / whole;
}

static __always_inline __u64 take_share(__u64 value, __u64 share)
{
	return (value >> SHARE_BITS) * share + ((value % (1 << SHARE_BITS)) * share >> SHARE_BITS);
}

static __always_inline struct perf_event___count *event_in(void *map)
{
	struct bpf_event_entry___count *entry = NULL;
	char *array = NULL;

	/* The verifier allows no arithmetic on the map's own pointer. */
	bpf_probe_read_kernel(&array, sizeof(void *), &map);
	array += bpf_core_field_offset(struct bpf_array___count, ptrs);
	bpf_probe_read_kernel(&entry, sizeof(void *),
			      array + sizeof(void *) * bpf_get_smp_processor_id());
	return BPF_CORE_READ(entry, event);
}

/*
 * An event's own times move on only when it gains or loses its counter. If they
 * have, their ratio stands for the slice. If not, its state has held throughout.
 */
static __always_inline bool read_count(void *map, struct bpf_perf_event_value *last, __u64 *words,
				       __u64 elapsed)
{
	struct perf_event___count *event = event_in(map);
	int state = (int)BPF_CORE_READ(event, state);
	struct bpf_perf_event_value now = { bpf_perf_event_read(map, BPF_F_CURRENT_CPU),
					    BPF_CORE_READ(event, total_time_enabled),
					    BPF_CORE_READ(event, total_time_running) };
	bool alive = state >= (int)PERF_EVENT_STATE_INACTIVE;

	if (now.counter >= (__u64)-MAX_ERRNO)
		return false;
	if (now.counter >= last->counter)
		words[0] += now.counter - last->counter;
	words[1] += alive ? elapsed : 0;
	if (alive && now.enabled > last->enabled)
		words[2] += take_share(elapsed, share_of(now.running - last->running,
							 now.enabled - last->enabled));
	else if (state == PERF_EVENT_STATE_ACTIVE)
		words[2] += elapsed;
	*last = now;
	return alive;
}

static __always_inline bool read_value(void *map, struct bpf_perf_event_value *last, __u64 *words)
{
	struct bpf_perf_event_value now;
	bool alive;

	if (bpf_perf_event_read_value(map, BPF_F_CURRENT_CPU, &now, sizeof(now)))
		return false;
	alive = now.enabled != last->enabled;
	/* Otherwise the event has been opened anew, perhaps by another run. */
	if (now.counter >= last->counter && now.enabled >= last->enabled &&
	    now.running >= last->running) {
		words[0] += now.counter - last->counter;
		words[1] += now.enabled - last->enabled;
		words[2] += now.running - last->running;
	}
	*last = now;
	return alive;
}

/* Adds what is new since @last, @elapsed ago, to three words. Returns whether it still counts. */
static __always_inline bool read_event(void *map, struct bpf_perf_event_value *last, __u64 *words,
				       __u64 elapsed)
{
	return count_lacks_read_value ? read_count(map, last, words, elapsed) :
					read_value(map, last, words);
}

#endif
