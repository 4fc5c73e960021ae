// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "ledger.h"
#include "shared.h"
#include "util.h"

/* Only the buckets are allocated ahead, at 16 bytes each. */
#define ENTRIES_PER_CPU 32768
#define MAX_ENTRIES 262144
/* With one owner: two epochs, and room to spare, so that the ledger is never crowded. */
#define FEW_ENTRIES_PER_CPU 8
#define SEATS_PER_ROW 128

static size_t item_size(const struct ledger *ledger)
{
	return sizeof(struct count_owner) + ledger->value_size;
}

static uint32_t batch_size(const struct ledger *ledger)
{
	return RECORD_MAX_BODY / item_size(ledger);
}

int ledger_prepare(struct ledger *ledger, size_t charge_size, bool many)
{
	struct sbmon_bpf *skeleton = ledger->skeleton;
	uint32_t nr_cpus = libbpf_num_possible_cpus();
	uint32_t seats = many ? SEATS_PER_ROW : 1;
	uint32_t entries =
		many ? MIN(nr_cpus * ENTRIES_PER_CPU, MAX_ENTRIES) : nr_cpus * FEW_ENTRIES_PER_CPU;

	ledger->value_size = charge_size - sizeof(struct count_owner);
	bpf_map__set_value_size(skeleton->maps.sbmon_count_ledger, ledger->value_size);
	bpf_map__set_max_entries(skeleton->maps.sbmon_count_ledger, entries);
	skeleton->rodata->count_crowded_at = entries / 2;
	skeleton->rodata->count_nr_cpus = nr_cpus;

	skeleton->rodata->count_nr_seats = seats;
	bpf_map__set_value_size(skeleton->maps.sbmon_count_seats, charge_size);
	bpf_map__set_max_entries(skeleton->maps.sbmon_count_seats, 2 * nr_cpus * seats);
	ledger->seats_size = charge_size * 2 * nr_cpus * seats;

	ledger->keys = malloc(batch_size(ledger) * sizeof(struct count_owner));
	ledger->values = malloc(batch_size(ledger) * ledger->value_size);
	ledger->note = malloc(RECORD_MAX_BODY);
	return ledger->keys && ledger->values && ledger->note ? 0 : fail_no_memory();
}

int ledger_open(struct ledger *ledger)
{
	void *seats = mmap(NULL, ledger->seats_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			   bpf_map__fd(ledger->skeleton->maps.sbmon_count_seats), 0);

	if (seats == MAP_FAILED)
		return fail(-errno, "cannot map the counters: %m");
	ledger->seats = seats;
	return 0;
}

static int flush_cpu(struct ledger *ledger, int cpu, bool on)
{
	struct count_flush flush = {
		.epoch = ledger->epoch,
		.on = on && target_has_cpu(&handle_state(ledger->mon)->target, cpu),
	};
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = &flush, .ctx_size_in = sizeof(flush),
		    .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu);

	for (;; sched_yield()) {
		if (bpf_prog_test_run_opts(
			    bpf_program__fd(ledger->skeleton->progs.sbmon_count_flush), &run))
			return errno == ENXIO ?
				       0 :
				       fail(-errno, "cannot read the counters of CPU %d: %m", cpu);
		if (run.retval != FLUSH_BUSY)
			return 0;
	}
}

static int flush_all(struct ledger *ledger, bool on)
{
	int error = 0;

	for (uint32_t cpu = 0; !error && cpu < ledger->skeleton->rodata->count_nr_cpus; cpu++)
		error = flush_cpu(ledger, (int)cpu, on);
	return error;
}

int ledger_flush(struct ledger *ledger)
{
	return flush_all(ledger, true);
}

int ledger_probe(struct ledger *ledger, int cpu, bool on, uint32_t *alive)
{
	/* The first catches up with what an event counted before it died. */
	int error = flush_cpu(ledger, cpu, on) ?: flush_cpu(ledger, cpu, on);

	*alive = ledger->skeleton->bss->count_advanced;
	return error;
}

int ledger_turn(struct ledger *ledger, bool on)
{
	int error;

	ledger->epoch++;
	error = flush_all(ledger, on);
	__atomic_store_n(&ledger->skeleton->bss->count_epoch, ledger->epoch, __ATOMIC_RELEASE);
	return error;
}

static void send_charges(struct ledger *ledger)
{
	if (ledger->noted)
		live_note(ledger->mon, NULL, RECORD_COUNT_CHARGES, ledger->note, ledger->noted);
	ledger->noted = 0;
}

static void add_charge(struct ledger *ledger, const struct count_owner *owner, const void *value)
{
	if (ledger->noted + item_size(ledger) > RECORD_MAX_BODY)
		send_charges(ledger);
	memcpy(mempcpy(ledger->note + ledger->noted, owner, sizeof(*owner)), value,
	       ledger->value_size);
	ledger->noted += item_size(ledger);
}

/* No CPU adds to the previous epoch any more, so its entries can go without a race. */
static void take_seats(struct ledger *ledger, uint32_t cpu)
{
	size_t size = item_size(ledger), row = size * ledger->skeleton->rodata->count_nr_seats;
	char *seats = ledger->seats + row * count_seat_row(cpu, !(ledger->epoch & 1));

	for (size_t at = 0; at < row; at += size) {
		struct count_owner *seat = (void *)(seats + at);

		if (!seat->flags)
			continue;
		add_charge(ledger, seat, seat + 1);
		memset(seat, 0, size);
	}
}

static int take_batch(struct ledger *ledger, uint32_t count)
{
	uint16_t present = ledger->epoch & 1 ? OWNER_ODD_EPOCH : 0;
	struct count_owner *keys = ledger->keys;
	uint32_t taken = 0;

	for (uint32_t i = 0; i < count; i++) {
		if ((keys[i].flags & OWNER_ODD_EPOCH) == present)
			continue;
		add_charge(ledger, &keys[i], (char *)ledger->values + i * ledger->value_size);
		keys[taken++] = keys[i];
	}
	if (taken && bpf_map_delete_batch(bpf_map__fd(ledger->skeleton->maps.sbmon_count_ledger),
					  keys, &taken, NULL))
		return fail(-errno, "cannot clear the counters: %m");
	__atomic_fetch_sub(&ledger->skeleton->bss->count_entries, taken, __ATOMIC_RELAXED);
	return 0;
}

static int take_entries(struct ledger *ledger)
{
	int map = bpf_map__fd(ledger->skeleton->maps.sbmon_count_ledger), error = 0;
	uint32_t bucket = 0;

	for (bool more = true; more && !error;) {
		uint32_t count = batch_size(ledger);

		more = !bpf_map_lookup_batch(map, &bucket, &bucket, ledger->keys, ledger->values,
					     &count, NULL);
		if (!more && errno != ENOENT)
			return fail(-errno, "cannot read the counters: %m");
		error = take_batch(ledger, count);
	}
	return error;
}

int ledger_collect(struct ledger *ledger)
{
	int error = take_entries(ledger);

	for (uint32_t cpu = 0; cpu < ledger->skeleton->rodata->count_nr_cpus; cpu++)
		take_seats(ledger, cpu);
	send_charges(ledger);
	return error;
}

bool ledger_is_crowded(const struct ledger *ledger)
{
	return __atomic_load_n(&ledger->skeleton->bss->count_entries, __ATOMIC_RELAXED) >
	       ledger->skeleton->rodata->count_crowded_at;
}

void ledger_release(struct ledger *ledger)
{
	if (ledger->seats)
		munmap(ledger->seats, ledger->seats_size);
	free(ledger->keys);
	free(ledger->values);
	free(ledger->note);
}
