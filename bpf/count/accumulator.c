// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "accumulator.h"
#include "shared.h"
#include "util.h"

/* Only the buckets are allocated ahead, at 16 bytes each. */
#define ENTRIES_PER_CPU 32768
#define MAX_ENTRIES 262144
/* With one owner: two epochs, and room to spare, so that the accumulator is never half full. */
#define FEW_ENTRIES_PER_CPU 8
#define INDEX_WIDTH 128

static size_t item_size(const struct accumulator *accumulator)
{
	return sizeof(struct count_owner) + accumulator->value_size;
}

static uint32_t batch_size(const struct accumulator *accumulator)
{
	return RECORD_MAX_BODY / item_size(accumulator);
}

int accumulator_prepare(struct accumulator *accumulator, size_t charge_size, bool many)
{
	struct sbmon_bpf *skeleton = accumulator->skeleton;
	uint32_t nr_cpus = libbpf_num_possible_cpus();
	uint32_t slots = many ? INDEX_WIDTH : 1;
	uint32_t entries =
		many ? MIN(nr_cpus * ENTRIES_PER_CPU, MAX_ENTRIES) : nr_cpus * FEW_ENTRIES_PER_CPU;

	accumulator->value_size = charge_size - sizeof(struct count_owner);
	bpf_map__set_value_size(skeleton->maps.sbmon_count_accumulator, accumulator->value_size);
	bpf_map__set_max_entries(skeleton->maps.sbmon_count_accumulator, entries);
	skeleton->rodata->count_watermark = entries / 2;
	skeleton->rodata->count_nr_cpus = nr_cpus;

	skeleton->rodata->count_index_width = slots;
	bpf_map__set_value_size(skeleton->maps.sbmon_count_index, charge_size);
	bpf_map__set_max_entries(skeleton->maps.sbmon_count_index, 2 * nr_cpus * slots);
	accumulator->index_size = charge_size * 2 * nr_cpus * slots;

	accumulator->keys = malloc(batch_size(accumulator) * sizeof(struct count_owner));
	accumulator->values = malloc(batch_size(accumulator) * accumulator->value_size);
	accumulator->body = malloc(RECORD_MAX_BODY);
	return accumulator->keys && accumulator->values && accumulator->body ? 0 : fail_no_memory();
}

int accumulator_open(struct accumulator *accumulator)
{
	void *slots = mmap(NULL, accumulator->index_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   bpf_map__fd(accumulator->skeleton->maps.sbmon_count_index), 0);

	if (slots == MAP_FAILED)
		return fail(-errno, "cannot map the counters: %m");
	accumulator->index = slots;
	return 0;
}

static int flush_cpu(struct accumulator *accumulator, int cpu, bool on)
{
	struct count_flush flush = {
		.epoch = accumulator->epoch,
		.on = on && target_has_cpu(&accumulator->mon->state.target, cpu),
	};
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &flush, .ctx_size_in = sizeof(flush),
		    .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	for (;; sched_yield()) {
		if (bpf_prog_test_run_opts(
			    bpf_program__fd(accumulator->skeleton->progs.sbmon_count_flush), &run))
			return errno == ENXIO ?
				       0 :
				       fail(-errno, "cannot read the counters of CPU %d: %m", cpu);
		if (run.retval != FLUSH_BUSY)
			return 0;
	}
}

static int flush_all(struct accumulator *accumulator, bool on)
{
	int error = 0;

	for (uint32_t cpu = 0; !error && cpu < accumulator->skeleton->rodata->count_nr_cpus; cpu++)
		error = flush_cpu(accumulator, (int)cpu, on);
	return error;
}

int accumulator_flush(struct accumulator *accumulator)
{
	return flush_all(accumulator, true);
}

int accumulator_probe(struct accumulator *accumulator, int cpu, bool on, uint32_t *alive)
{
	/* The first catches up with what an event counted before it died. */
	int error = flush_cpu(accumulator, cpu, on) ?: flush_cpu(accumulator, cpu, on);

	*alive = accumulator->skeleton->bss->count_advanced;
	return error;
}

int accumulator_next_epoch(struct accumulator *accumulator, bool on)
{
	int error;

	accumulator->epoch++;
	error = flush_all(accumulator, on);
	__atomic_store_n(&accumulator->skeleton->bss->count_epoch, accumulator->epoch,
			 __ATOMIC_RELEASE);
	return error;
}

static void send_charges(struct accumulator *accumulator)
{
	if (accumulator->body_size)
		emit_record(live_queue(accumulator->mon), NULL, RECORD_COUNT_CHARGES,
			    accumulator->body, accumulator->body_size);
	accumulator->body_size = 0;
}

static void add_charge(struct accumulator *accumulator, const struct count_owner *owner,
		       const void *value)
{
	if (accumulator->body_size + item_size(accumulator) > RECORD_MAX_BODY)
		send_charges(accumulator);
	memcpy(mempcpy(accumulator->body + accumulator->body_size, owner, sizeof(*owner)), value,
	       accumulator->value_size);
	accumulator->body_size += item_size(accumulator);
}

/* No CPU adds to the previous epoch any more, so its entries can go without a race. */
static void take_index(struct accumulator *accumulator, uint32_t cpu)
{
	size_t size = item_size(accumulator),
	       row = size * accumulator->skeleton->rodata->count_index_width;
	char *slots = accumulator->index + row * count_index_row(cpu, !(accumulator->epoch & 1));

	for (size_t at = 0; at < row; at += size) {
		struct count_owner *slot = (void *)(slots + at);

		if (!slot->flags)
			continue;
		add_charge(accumulator, slot, slot + 1);
		memset(slot, 0, size);
	}
}

static int take_batch(struct accumulator *accumulator, uint32_t count)
{
	uint16_t present = accumulator->epoch & 1 ? OWNER_ODD_EPOCH : 0;
	struct count_owner *keys = accumulator->keys;
	uint32_t taken = 0;

	for (uint32_t i = 0; i < count; i++) {
		if ((keys[i].flags & OWNER_ODD_EPOCH) == present)
			continue;
		add_charge(accumulator, &keys[i],
			   (char *)accumulator->values + i * accumulator->value_size);
		keys[taken++] = keys[i];
	}
	if (taken &&
	    bpf_map_delete_batch(bpf_map__fd(accumulator->skeleton->maps.sbmon_count_accumulator),
				 keys, &taken, NULL))
		return fail(-errno, "cannot clear the counters: %m");
	__atomic_fetch_sub(&accumulator->skeleton->bss->count_entries, taken, __ATOMIC_RELAXED);
	return 0;
}

static int take_entries(struct accumulator *accumulator)
{
	int map = bpf_map__fd(accumulator->skeleton->maps.sbmon_count_accumulator), error = 0;
	uint32_t bucket = 0;

	for (bool more = true; more && !error;) {
		uint32_t count = batch_size(accumulator);

		more = !bpf_map_lookup_batch(map, &bucket, &bucket, accumulator->keys,
					     accumulator->values, &count, NULL);
		if (!more && errno != ENOENT)
			return fail(-errno, "cannot read the counters: %m");
		error = take_batch(accumulator, count);
	}
	return error;
}

int accumulator_collect(struct accumulator *accumulator)
{
	int error = take_entries(accumulator);

	for (uint32_t cpu = 0; cpu < accumulator->skeleton->rodata->count_nr_cpus; cpu++)
		take_index(accumulator, cpu);
	send_charges(accumulator);
	return error;
}

bool accumulator_is_half_full(const struct accumulator *accumulator)
{
	return __atomic_load_n(&accumulator->skeleton->bss->count_entries, __ATOMIC_RELAXED) >
	       accumulator->skeleton->rodata->count_watermark;
}

void accumulator_release(struct accumulator *accumulator)
{
	if (accumulator->index)
		munmap(accumulator->index, accumulator->index_size);
	free(accumulator->keys);
	free(accumulator->values);
	free(accumulator->body);
}
