// SPDX-License-Identifier: GPL-2.0-only
/* perf's event syntax, against PMUs that the test makes up. */
#include <errno.h>
#include <sbmon/sbmon.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/test.h"

#include "events/events.h"

static void release(void *events)
{
	events_release(events);
}

static void put(const char *path, const char *text)
{
	char *full = scratch(path);

	for (char *slash = full; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(full, 0755);
	}
	write_file(full, text);
}

static struct named_events *made_up_machine(void)
{
	struct named_events *events = allocate(sizeof(*events));

	put("pmus/cpu/type", "4\n");
	put("pmus/cpu/format/event", "config:0-7,32-35\n");
	put("pmus/cpu/format/umask", "config:8-15\n");
	put("pmus/cpu/format/edge", "config:18\n");
	put("pmus/cpu/format/ldlat", "config1:0-15\n");
	put("pmus/cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n");
	put("pmus/cpu/events/twice", "event=1\n");
	put("pmus/power/type", "21\n");
	put("pmus/power/cpumask", "0,28\n");
	put("pmus/power/format/event", "config:0-7\n");
	put("pmus/power/events/twice", "event=1\n");
	put("pmus/power/events/energy-pkg", "event=0x02\n");
	put("pmus/power/events/energy-pkg.scale", "2.5e-10\n");
	put("pmus/power/events/energy-pkg.unit", "Joules\n");
	events->devices = scratch("pmus");
	defer(release, events);
	return events;
}

static const struct named_event *parse(struct named_events *events, const char *list)
{
	size_t first = events->count;

	assert_ok(events_parse(events, list));
	return &events->all[first];
}

static void names_have_the_kernels_codes(void **state)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
	} cases[] = {
		{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
		{ "Branch-Misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
		{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
		{ "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY },
		{ "L1-dcache-loads", PERF_TYPE_HW_CACHE, 0 },
		{ "LLC-store-misses", PERF_TYPE_HW_CACHE, 0x10102 },
		{ "dtlb-prefetches", PERF_TYPE_HW_CACHE, 0x203 },
		{ "branch-load-misses", PERF_TYPE_HW_CACHE, 0x10005 },
		{ "r1a8", PERF_TYPE_RAW, 0x1a8 },
		{ "r0xffffffffffffffff", PERF_TYPE_RAW, UINT64_MAX },
		{ "cpu/event=0x1c2, umask = 3,edge/", 4, 0x1000403c2 },
		{ "cpu/r1a8/", 4, 0x1a8 },
		{ "cpu/config=010/", 4, 10 },
		{ "cpu/mem-loads,umask=2/", 4, 0x2cd },
		{ "cpu/instructions/", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
		{ "MEM-LOADS", 4, 0x1cd },
		{ "cpu_atom/event=1/", EVENT_TYPE_ABSENT, 0 },
	};
	struct named_events *events = made_up_machine();

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		const struct named_event *event = parse(events, cases[i].name);

		assert_int_equal(events->count, i + 1);
		assert_string_equal(event->name, cases[i].name);
		assert_int_equal(event->attr.type, cases[i].type);
		assert_int_equal(event->attr.config, cases[i].config);
	}
}

static void pmu_describes_its_event(void **state)
{
	struct named_events *events = made_up_machine();
	const struct named_event *event =
		parse(events, "power/energy-pkg/,cpu/mem-loads,name=loads,period=100/u");

	assert_string_equal(event->unit, "Joules");
	assert_true(event->scale == 2.5e-10);
	assert_true(event->uncore && event->cpus.count == 2 && event->cpus.all[1] == 28);
	event++;
	assert_string_equal(event->name, "loads");
	assert_int_equal(event->attr.config1, 3);
	assert_int_equal(event->attr.sample_period, 100);
	assert_true(event->attr.exclude_kernel && !event->uncore);
}

static void groups_pass_on_their_modifiers(void **state)
{
	struct named_events *events = made_up_machine();
	const struct named_event *event =
		parse(events, " cs , { cycles:k , cpu/event=1,umask=2/ ,}:uD,faults:pp,");

	assert_int_equal(events->count, 4);
	assert_true(event[0].plain && !event[3].plain);
	assert_string_equal(event[1].name, "cycles:k");
	assert_int_equal(event[2].leader, 1);
	assert_int_equal(event[3].leader, 3);
	assert_true(!event[1].attr.exclude_user && !event[1].attr.exclude_kernel &&
		    event[1].attr.pinned);
	assert_true(!event[2].attr.exclude_user && event[2].attr.exclude_kernel &&
		    !event[2].attr.pinned);
	assert_int_equal(event[3].attr.precise_ip, 2);
}

/* libpfm4 is told to act as on a Skylake, whose manual gives these codes. */
static void vendor_names_come_from_libpfm(void **state)
{
	struct named_events *events = made_up_machine();
	const struct named_event *event = parse(events, "mem_load_retired.l1_miss:u");

	assert_int_equal(event->attr.config & 0xffff, 0x08d1);
	assert_true(event->attr.exclude_kernel && !event->attr.exclude_user);
	assert_int_equal(events_parse(events, "mem_load_retird"), -EINVAL);
	assert_contains(sbmon_error(), "'MEM_LOAD_RETIRED'");
}

static void mistakes_name_their_remedy(void **state)
{
	static const char *const cases[][2] = {
		{ "cylces", "did you mean 'cycles'?" },
		{ "context-switch", "'context-switches'" },
		{ "L1-dcache-lodes", "'L1-dcache-loads'" },
		{ "power/energy-pgk/", "'power/energy-pkg/'" },
		{ "powr/energy-pkg/", "'power/energy-pkg/'" },
		{ "power/energy-pkg", "closing slash" },
		{ "twice", "2 PMUs" },
		{ "cpu/umask=0x100/", "only 8 bits" },
		{ "cpu/umask=x/", "needs a number" },
		{ "cpu/config=99999999999999999999/", "needs a number" },
		{ "cpu/colour=1/", "no term 'colour'" },
		{ "cpu/event=1/z", "no modifier" },
		{ "cycles:z", "modifier" },
		{ "{cycles}z", "no modifier of a group" },
		{ "{cycles", "braces" },
		{ "cycles}", "braces" },
		{ "{a{b}}", "braces" },
		{ "{}", "braces" },
		{ " , ", "empty" },
	};
	struct named_events *events = made_up_machine();

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		assert_int_equal(events_parse(events, cases[i][0]), -EINVAL);
		assert_contains(sbmon_error(), cases[i][1]);
	}
	assert_int_equal(events_parse(events, format("%0*d", EVENT_NAME_MAX, 0)), -EINVAL);
	while (!events_parse(events, "cs"))
		continue;
	assert_int_equal(events->count, EVENTS_MAX);
}

static void any_text_parses_or_is_refused(void **state)
{
	static const char *const pieces[] = { "cpu",   "/",    "/", "{", "}", ",",
					      ":",     "u",    "=", "1", " ", "cs",
					      "event", "name", "'", "r", "-", "\xff" };
	const char *devices = made_up_machine()->devices;
	unsigned int seed = 1, accepted = 0;

	for (int round = 0; round < 3000; round++) {
		struct named_events events = { .devices = devices };
		char text[128] = "", *end = text;
		int result;

		for (int left = 1 + rand_r(&seed) % 8; left; left--)
			end = stpcpy(end,
				     pieces[rand_r(&seed) % (sizeof(pieces) / sizeof(*pieces))]);
		result = events_parse(&events, text);
		assert_true(result == -EINVAL || (!result && events.count));
		accepted += !result;
		events_release(&events);
	}
	assert_true(accepted > 10);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(names_have_the_kernels_codes),   TEST(pmu_describes_its_event),
		TEST(groups_pass_on_their_modifiers), TEST(vendor_names_come_from_libpfm),
		TEST(mistakes_name_their_remedy),     TEST(any_text_parses_or_is_refused),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	return RUN_TESTS(tests, argc, argv);
}
