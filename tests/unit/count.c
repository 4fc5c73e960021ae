// SPDX-License-Identifier: GPL-2.0-only
/* The counter state and stat's lines, fed with records as a replay would be. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/meter.h"
#include "support/tables.h"
#include "support/test.h"

#include "count/count.h"
#include "stat/format.h"

#define SECOND 1000000000ULL
#define NR_PMU_EVENTS 2
#define NR_WORDS COUNT_WORDS(NR_PMU_EVENTS)

/* Its events are task-clock, cycles and instructions. */
struct rig {
	struct state state;
	struct meter meter;
	struct aggregate aggregate;
	uint64_t time;
};

struct charge {
	struct count_owner owner;
	uint64_t words[NR_WORDS];
};

static int keep(const struct sbmon_event *event, void *context)
{
	struct rig *rig = context;

	meter_copy(event, &rig->meter);
	if (event->counts->last)
		aggregate_add(&rig->aggregate, event->counts, 0);
	return 0;
}

static void release(void *context)
{
	struct rig *rig = context;

	state_release(&rig->state);
	meter_clear(&rig->meter);
	aggregate_release(&rig->aggregate);
}

/* The copy has no bytes to spare, so a sanitizer sees any read beyond it. */
static int apply(struct rig *rig, uint32_t type, uint32_t kind, const void *body, size_t size)
{
	struct perf_event_header header = { .type = type };
	void *copy = memcpy(malloc(size ?: 1), body, size);
	struct record record = { .header = &header,
				 .kind = kind,
				 .time = ++rig->time,
				 .cpu = -1,
				 .body = copy,
				 .size = size };
	int result = state_apply(&rig->state, &record);

	free(copy);
	return result;
}

#define play(rig, kind, ...) \
	apply(rig, PERF_RECORD_SBMON, kind, &(__VA_ARGS__), sizeof(__VA_ARGS__))

struct setup {
	uint32_t rows, flags, nr_events, nr_pmu_events;
	char strings[32];
};

struct event {
	double scale;
	uint32_t source, slot, meaning;
	char strings[20];
};

static struct rig *rig_new(void)
{
	struct rig *rig = allocate(sizeof(*rig));

	assert_ok(dispatch_add(
		&rig->state.dispatch,
		&(struct consumer){ .mask = SBMON_COUNTS, .callback = keep, .context = rig }));
	defer(release, rig);
	return rig;
}

static struct rig *rig_counting(uint32_t rows, uint32_t flags)
{
	struct rig *rig = rig_new();

	assert_ok(play(rig, RECORD_COUNT_SETUP,
		       (struct setup){ rows, flags, 3, NR_PMU_EVENTS,
				       "'it'\0b.*,a\0"
				       "0,2" }));
	assert_ok(play(
		rig, RECORD_COUNT_EVENT,
		(struct event){ 1e-6, SOURCE_TIME, 0, SBMON_MEANS_CPU_TIME, "task-clock\0msec" }));
	assert_ok(play(rig, RECORD_COUNT_EVENT,
		       (struct event){ 1, SOURCE_PMU, 0, SBMON_MEANS_CYCLES, "cycles" }));
	assert_ok(
		play(rig, RECORD_COUNT_EVENT,
		     (struct event){ 1, SOURCE_PMU, 1, SBMON_MEANS_INSTRUCTIONS, "instructions" }));
	return rig;
}

static void make_cgroup(struct rig *rig, uint64_t id, const char *path)
{
	struct {
		uint64_t id;
		char path[32];
	} body = { .id = id };

	memcpy(body.path, path, strlen(path));
	assert_ok(apply(rig, PERF_RECORD_CGROUP, 0, &body, sizeof(body)));
}

static void charge_time(struct rig *rig, uint64_t cgroup, uint16_t cpu, uint64_t time)
{
	assert_ok(play(rig, RECORD_COUNT_CHARGES,
		       (struct charge){ { .cgroup = cgroup, .cpu = cpu }, { time } }));
}

static void reading(struct rig *rig, uint64_t flags)
{
	struct record_count_reading body = { ++rig->time, 0, -1, -1, READING_DELIVER | flags };

	assert_ok(play(rig, RECORD_COUNT_READING, body));
}

static uint64_t time_of(struct rig *rig, const char *path)
{
	return meter_row(&rig->meter, SBMON_ROW_CGROUP, path)->total[0].count;
}

static char *printed(struct aggregate *aggregate, const struct stat_format *as)
{
	struct printer printer = { .format = as,
				   .separator = ",",
				   .out = out_open(scratch("out"), -1, 0) };

	assert_true(json_init(&printer.json, printer.out));
	print_aggregate(&printer, aggregate, NULL);
	json_release(&printer.json);
	assert_int_equal(out_close(printer.out), 0);
	return read_file(scratch("out"));
}

static void multiplexed_counts_are_scaled(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_TOTAL, 0);

	/* cycles had a counter for a quarter of the time, and instructions for half. */
	assert_ok(play(rig, RECORD_COUNT_CHARGES,
		       (struct charge){ {},
					{ SECOND, 0, 0, 0, 500000000, SECOND, SECOND / 4,
					  1500000000, SECOND, SECOND / 2 } }));
	rig->time = 2 * SECOND - 1;
	reading(rig, READING_LAST);
	assert_string_equal(printed(&rig->aggregate, &stat_csv),
			    "1000.00,msec,task-clock,1000000000,100.00,0.500,CPUs utilized\n"
			    "2000000000,,cycles,250000000,25.00,2.000,GHz\n"
			    "3000000000,,instructions,500000000,50.00,1.50,insn per cycle\n");
	assert_contains(
		printed(&rig->aggregate, &stat_table),
		"        2000000000      cycles                           #    2.000 GHz                         (25.00%)\n");
	assert_contains(
		printed(&rig->aggregate, &stat_json),
		"{\"counter-value\" : \"3000000000.000000\", \"unit\" : \"\", \"event\" : \"instructions\", \"event-runtime\" : 500000000, "
		"\"pcnt-running\" : 50.00, \"metric-value\" : \"1.500000\", \"metric-unit\" : \"insn per cycle\"}\n");
}

static void ratios_pair_like_with_like(void **state)
{
	static const struct event events[] = {
		{ 1, SOURCE_MINOR_FAULTS, 0, SBMON_MEANS_CYCLES, "cycles:u" },
		{ 1, SOURCE_MAJOR_FAULTS, 0, SBMON_MEANS_INSTRUCTIONS, "instructions:k" },
		{ 1, SOURCE_SWITCHES, 0, SBMON_MEANS_CYCLES, "cycles:k" },
		{ 1, SOURCE_MAJOR_FAULTS, 0, SBMON_MEANS_OTHER, "LLC-load-misses" },
		{ 1, SOURCE_MINOR_FAULTS, 0, SBMON_MEANS_OTHER, "LLC-loads" },
	};
	struct rig *rig = rig_new();

	assert_ok(play(rig, RECORD_COUNT_SETUP,
		       (struct setup){ SBMON_ROW_TOTAL, 0, 5, NR_PMU_EVENTS,
				       "\0\0"
				       "0" }));
	for (size_t i = 0; i < 5; i++)
		assert_ok(play(rig, RECORD_COUNT_EVENT, events[i]));
	assert_ok(play(rig, RECORD_COUNT_CHARGES, (struct charge){ {}, { 1, 10, 1000, 30 } }));
	reading(rig, READING_LAST);
	assert_contains(printed(&rig->aggregate, &stat_csv),
			"instructions:k,1,100.00,3.00,insn per cycle\n");
	assert_contains(printed(&rig->aggregate, &stat_table),
			"#    3.00% of all LL-cache accesses\n");
}

static void event_without_a_turn_is_not_counted(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_TOTAL, 0);

	assert_ok(play(rig, RECORD_COUNT_CHARGES,
		       (struct charge){ {}, { SECOND, 0, 0, 0, 0, SECOND, 0 } }));
	reading(rig, READING_LAST);
	assert_contains(printed(&rig->aggregate, &stat_csv), "\n<not counted>,,cycles,0,0.00,,\n");
}

static void runs_give_a_mean_and_its_error(void **state)
{
	struct rig *rig = NULL;

	/* The totals are 1, 2 and 3 s: a deviation of 1, over the root of 3, of a mean of 2. */
	for (int run = 1; run <= 3; run++) {
		struct rig *earlier = rig;

		rig = rig_counting(SBMON_ROW_TOTAL, 0);
		if (earlier) {
			rig->aggregate = earlier->aggregate;
			earlier->aggregate = (struct aggregate){};
		}
		charge_time(rig, 0, 0, run * SECOND);
		reading(rig, READING_LAST);
	}
	assert_contains(printed(&rig->aggregate, &stat_csv),
			"2000.00,msec,task-clock,28.87%,2000000000,100.00,");
}

static void cgroups_include_descendants_and_split_by_cpu(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_CGROUP, SBMON_COUNT_PER_CPU);
	char *lines;

	make_cgroup(rig, 1, "/");
	make_cgroup(rig, 2, "/a");
	make_cgroup(rig, 3, "/a/unnamed");
	make_cgroup(rig, 4, "/b,\n");
	charge_time(rig, 3, 2, 5000000);
	charge_time(rig, 2, 2, 2000000);
	charge_time(rig, 2, 1, SECOND);
	charge_time(rig, 1, 0, SECOND);
	reading(rig, READING_LAST);

	assert_int_equal(rig->meter.nr_rows, 4);
	lines = printed(&rig->aggregate, &stat_csv);
	assert_contains(
		lines,
		"CPU0,<not counted>,msec,task-clock,a,0,100.00,,\nCPU2,7.00,msec,task-clock,a,7000000,");
	/* In the order of the list, and safe to split. */
	assert_ptr_equal(strstr(lines, "CPU0,<not counted>,msec,task-clock,b\\x2c\\x0a,0,"), lines);
}

static void removed_cgroup_takes_its_last_charges(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_CGROUP, SBMON_COUNT_FORGET);
	struct record_count_reading before_removal = { .flags = READING_DELIVER };

	make_cgroup(rig, 2, "/a");
	before_removal.time = rig->time;
	assert_ok(play(rig, RECORD_CGROUP_REMOVE, (struct record_cgroup_remove){ 2 }));
	assert_ok(play(rig, RECORD_COUNT_READING, before_removal));
	assert_false(rig->meter.rows->row.ended);
	charge_time(rig, 2, 0, 7);
	reading(rig, 0);
	assert_true(rig->meter.rows->row.ended);
	assert_int_equal(time_of(rig, "/a"), 7);
	reading(rig, 0);
	assert_int_equal(rig->meter.nr_rows, 0);
}

static void charges_wait_for_the_scan_after_a_loss(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_CGROUP, 0);
	struct body_lost lost = { .count = 1 };

	assert_ok(apply(rig, PERF_RECORD_LOST, 0, &lost, sizeof(lost)));
	charge_time(rig, 9, 0, 7);
	reading(rig, 0);
	make_cgroup(rig, 9, "/a");
	assert_ok(play(rig, RECORD_SCAN_END, (struct record_scan_end){}));
	reading(rig, 0);
	assert_int_equal(time_of(rig, "/a"), 7);
}

static void charges_do_not_wait_for_ever(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_CGROUP, 0);
	struct body_lost lost = { .count = 1 };
	struct charge charges[500];
	size_t before = heap_in_use();

	for (size_t i = 0; i < 500; i++)
		charges[i] = (struct charge){ { .cgroup = 9 }, { 1 } };
	assert_ok(apply(rig, PERF_RECORD_LOST, 0, &lost, sizeof(lost)));
	for (int i = 0; i < 3000; i++)
		assert_ok(play(rig, RECORD_COUNT_CHARGES, charges));
	assert_in_range(heap_in_use(), 0, before + (100 << 20));
}

static void rows_are_forgotten_without_a_subscriber(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_CGROUP, SBMON_COUNT_FORGET);
	const struct counts *counts =
		dispatch_owner(&rig->state.dispatch, RECORD_FAMILY_COUNT)->context;

	assert_ok(dispatch_remove(&rig->state.dispatch, rig->state.dispatch.last_id));
	for (uint64_t id = 1; id <= 100; id++) {
		make_cgroup(rig, id, format("/b%lu", id));
		assert_ok(play(rig, RECORD_CGROUP_REMOVE, (struct record_cgroup_remove){ id }));
		reading(rig, 0);
		assert_in_range(counts->accounts.nr_rows, 0, 2);
	}
}

static void memory_stays_flat_as_cgroups_come_and_go(void **state)
{
	struct rig *rig = rig_counting(SBMON_ROW_CGROUP, SBMON_COUNT_FORGET);
	size_t before = 0;

	for (uint64_t id = 1; id <= 20000; id++) {
		char path[32];

		snprintf(path, sizeof(path), "/b%lu", id);
		make_cgroup(rig, id, path);
		assert_ok(play(rig, RECORD_CGROUP_REMOVE, (struct record_cgroup_remove){ id }));
		charge_time(rig, id, 0, id);
		rig->time += SECOND / 10;
		reading(rig, 0);
		assert_int_equal(time_of(rig, path), id);
		if (id == 100)
			before = heap_in_use();
	}
	assert_true(heap_in_use() < before + 4096);
}

static void malformed_records_are_refused(void **state)
{
	struct rig *whole = rig_counting(SBMON_ROW_TOTAL, 0), *half = rig_new();
	struct setup setup = { SBMON_ROW_TOTAL, 0, 1, 1,
			       "\0\0"
			       "0" };

	assert_int_equal(play(rig_new(), RECORD_COUNT_CHARGES, (struct charge){}), -EBADMSG);
	assert_int_equal(play(rig_new(), RECORD_COUNT_READING, (struct record_count_reading){}),
			 -EBADMSG);
	assert_int_equal(play(rig_new(), RECORD_COUNT_EVENT, (struct event){}), -EBADMSG);
	assert_int_equal(play(rig_new(), RECORD_COUNT_SETUP, (struct setup){ 1, 0, 1, 0, "" }),
			 -EBADMSG);
	assert_int_equal(play(rig_new(), RECORD_COUNT_SETUP,
			      (struct setup){ 1, 0, 257, 0,
					      "\0\0"
					      "0" }),
			 -EBADMSG);
	assert_int_equal(play(rig_new(), RECORD_COUNT_SETUP,
			      (struct setup){ 1, 0, 1, 33,
					      "\0\0"
					      "0" }),
			 -EBADMSG);
	for (size_t size = 0; size < offsetof(struct setup, strings) + 4; size++)
		assert_int_equal(
			apply(rig_new(), PERF_RECORD_SBMON, RECORD_COUNT_SETUP, &setup, size),
			-EBADMSG);

	assert_ok(play(half, RECORD_COUNT_SETUP, setup));
	assert_int_equal(play(half, RECORD_COUNT_EVENT, (struct event){ 1, SOURCE_PMU, 1, 0, "" }),
			 -EBADMSG);
	assert_int_equal(
		play(half, RECORD_COUNT_EVENT, (struct event){ 1, SOURCE_PMU + 1, 0, 0, "" }),
		-EBADMSG);
	assert_int_equal(
		play(half, RECORD_COUNT_EVENT, (struct event){ __builtin_nan(""), 0, 0, 0, "" }),
		-EBADMSG);
	assert_int_equal(play(whole, RECORD_COUNT_SETUP, setup), -EBADMSG);
	assert_int_equal(play(whole, RECORD_COUNT_EVENT, (struct event){}), -EBADMSG);
	assert_int_equal(play(whole, RECORD_COUNT_CHARGES, (struct count_owner){}), -EBADMSG);
	assert_int_equal(play(whole, RECORD_COUNT_READING, (struct count_owner){}), -EBADMSG);
	reading(whole, READING_LAST);
	assert_int_equal(play(whole, RECORD_COUNT_READING,
			      (struct record_count_reading){ .flags = READING_DELIVER }),
			 -EBADMSG);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(multiplexed_counts_are_scaled),
		TEST(ratios_pair_like_with_like),
		TEST(event_without_a_turn_is_not_counted),
		TEST(runs_give_a_mean_and_its_error),
		TEST(cgroups_include_descendants_and_split_by_cpu),
		TEST(removed_cgroup_takes_its_last_charges),
		TEST(charges_wait_for_the_scan_after_a_loss),
		TEST(charges_do_not_wait_for_ever),
		TEST(rows_are_forgotten_without_a_subscriber),
		TEST(memory_stays_flat_as_cgroups_come_and_go),
		TEST(malformed_records_are_refused),
	};

	return RUN_TESTS(tests, argc, argv);
}
