// SPDX-License-Identifier: GPL-2.0-only
/* Counting for cgroups, in whichever hierarchy has the perf_event controller. */
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>

#include "support/cgroup.h"
#include "support/meter.h"
#include "support/process.h"
#include "support/test.h"

#define MS 1000000ULL
#define START_FAULTS 500
#define START_NS ((in_guest() ? 100 : 20) * MS)
#define assert_touched(faults, pages) assert_in_range(faults, pages, (pages) + START_FAULTS)

static bool is_v2(void)
{
	struct statfs mount;

	assert_sys(statfs(test_cgroup_mount(), &mount));
	return mount.f_type == CGROUP2_SUPER_MAGIC;
}

/* An actor's step that runs the following block in a new child in that cgroup. */
static char *fork_into(const char *name)
{
	return format(is_v2() ? "fork_into=%s [" : "fork [ enter=%s", test_cgroup_folder(name));
}

static struct meter *count_beneath(const char *events, uint32_t flags)
{
	return meter_start(NULL, COUNT(.events = events,
				       .cgroups = format("%s(/.*)?", test_cgroup_path("")),
				       .flags = flags));
}

static const struct metered *row_of(const struct meter *meter, const char *name)
{
	return meter_row(meter, SBMON_ROW_CGROUP, test_cgroup_path(name));
}

static uint64_t total_of(const struct meter *meter, const char *name, int event)
{
	return row_of(meter, name)->total[event].count;
}

/* On v1 the hierarchy has no cpu.stat, so the workload's own clock has to do. */
static uint64_t usage_of(const char *name, uint64_t otherwise)
{
	if (!is_v2())
		return otherwise;
	return 1000 * strtoull(read_file(format("%s/cpu.stat", test_cgroup_folder(name))) +
				       strlen("usage_usec"),
			       NULL, 10);
}

/* With the thread held, only the kernel can have done it. */
static void new_cgroup_counts_from_its_first_instant(void **state)
{
	struct meter *meter =
		meter_start(NULL, COUNT(.cgroups = format("%s.*", test_cgroup_path("late"))));

	monitor_pause(meter->monitor);
	actor_run("mkdir=%s %s touch=20000 ] join", test_cgroup_folder("late1"),
		  fork_into("late1"));
	monitor_resume(meter->monitor);
	meter_stop(meter);
	assert_int_equal(meter->nr_rows, 1);
	assert_touched(total_of(meter, "late1", FAULTS), 20000);
}

static void so_does_a_new_cgroup_in_the_target(void **state)
{
	struct meter *meter =
		meter_start(TARGET(.cgroups = format("%s.*", test_cgroup_path("late"))), COUNT());

	monitor_pause(meter->monitor);
	actor_run("mkdir=%s %s touch=2000 ] join", test_cgroup_folder("late1"), fork_into("late1"));
	actor_run("mkdir=%s %s touch=5000 ] join", test_cgroup_folder("other"), fork_into("other"));
	monitor_resume(meter->monitor);
	meter_stop(meter);
	assert_touched(meter_total(meter, FAULTS), 2000);
}

static void removed_cgroups_keep_their_totals(void **state)
{
	int rounds = in_guest() ? 100 : 1000;
	struct meter *meter = count_beneath(NULL, 0);
	const char *folder = test_cgroup_folder("r#"), *again = test_cgroup_folder("r0");
	uint64_t sum = 0;

	actor_run("repeat=%d [ mkdir=%s %s touch=100 spin=5 ] join rmdir=%s ]", rounds, folder,
		  fork_into("r#"), folder);
	actor_run("mkdir=%s %s touch=5000 ] join", again, fork_into("r0"));
	meter_stop(meter);

	assert_int_equal(meter->nr_rows, rounds + 1);
	for (int i = 0; i < rounds; i++) {
		const struct metered *row = row_of(meter, format("r%d", i));

		assert_touched(row->total[FAULTS].count, i ? 100 : 5100);
		assert_true(row->total[CPU_TIME].count >= 4 * MS);
		assert_int_equal(row->row.ended, i != 0);
		sum += row->total[CPU_TIME].count;
	}
	assert_int_equal(sum, total_of(meter, "", CPU_TIME));
}

static void removed_cgroup_is_shown_once_more(void **state)
{
	struct meter *meter = count_beneath(NULL, SBMON_COUNT_FORGET);

	test_cgroup_make("brief");
	actor_run("%s touch=1000 ] join", fork_into("brief"));
	test_cgroup_remove("brief");
	assert_ok(sbmon_tick(meter->mon));
	assert_true(row_of(meter, "brief")->row.ended);
	assert_touched(row_of(meter, "brief")->delta[FAULTS].count, 1000);
	assert_ok(sbmon_tick(meter->mon));
	assert_int_equal(meter->nr_rows, 1);
	assert_touched(total_of(meter, "", FAULTS), 1000);
}

static void every_level_has_the_same_total(void **state)
{
	const char *deepest = "l";
	struct meter *all, *top;
	uint64_t stolen = stolen_ns();

	test_cgroup_make(deepest);
	for (int level = 1; level < 20; level++)
		test_cgroup_make(deepest = format("%s/l", deepest));
	all = count_beneath(NULL, 0);
	top = meter_start(NULL, COUNT(.cgroups = test_cgroup_path("l")));
	actor_run("%s spin=300 ] join", fork_into(deepest));
	meter_stop(all);
	meter_stop(top);

	assert_int_equal(all->nr_rows, 21);
	for (size_t i = 0; i < all->nr_rows; i++)
		assert_int_equal(all->rows[i].total[CPU_TIME].count,
				 total_of(all, deepest, CPU_TIME));
	assert_time_with_slack(total_of(all, "l", CPU_TIME), usage_of("l", 300 * MS),
			       START_NS + stolen_ns() - stolen);
	assert_int_equal(top->nr_rows, 1);
	assert_time_with_slack(total_of(top, "l", CPU_TIME), total_of(all, "l", CPU_TIME), 0);
}

static void spinner_moves_itself(void **state)
{
	uint64_t stolen = stolen_ns();
	struct meter *meter;

	test_cgroup_make("a");
	test_cgroup_make("b");
	meter = count_beneath(NULL, 0);
	monitor_pause(meter->monitor);
	actor_run("enter=%s spin=200 enter=%s spin=400 enter=%s touch=3000",
		  test_cgroup_folder("a"), test_cgroup_folder("b"), test_cgroup_folder(""));
	monitor_resume(meter->monitor);
	meter_stop(meter);
	assert_time_with_slack(total_of(meter, "a", CPU_TIME), usage_of("a", 200 * MS),
			       START_NS + stolen_ns() - stolen);
	assert_time_with_slack(total_of(meter, "b", CPU_TIME), usage_of("b", 400 * MS),
			       START_NS + stolen_ns() - stolen);
	assert_touched(total_of(meter, "b", FAULTS), 0);
	assert_touched(total_of(meter, "", FAULTS), 3000);
}

/* The mover's readings of the spinner's clock bracket each move. That clock lags by a tick. */
static void move_spinner(bool paused)
{
	static const char *const stations[] = { "a", "b", "c", "" };
	struct child *spinner = actor_start("cpu=1 tid spin=600000");
	uint64_t before[4], after[4], stolen = stolen_ns();
	struct meter *meter;

	child_number(spinner);
	for (int i = 0; i < 3; i++)
		test_cgroup_make(stations[i]);
	meter = meter_start(NULL, COUNT(.events = "task-clock,migrations,cs",
					.cgroups = format("%s/[abc]", test_cgroup_path(""))));
	if (paused)
		monitor_pause(meter->monitor);
	for (int i = 0; i < 4; i++) {
		before[i] = cpu_clock_of(spinner->pid);
		test_cgroup_move(stations[i], spinner->pid);
		after[i] = cpu_clock_of(spinner->pid);
		wait_until(i == 3 || cpu_clock_of(spinner->pid) > after[i] + 150 * MS * (i + 1));
	}
	if (paused)
		monitor_resume(meter->monitor);
	meter_stop(meter);

	for (int i = 0; i < 3; i++) {
		const struct metered *row = row_of(meter, stations[i]);

		assert_in_range(row->total[CPU_TIME].count,
				before[i + 1] - after[i] - 10 * MS - STALL_NS,
				after[i + 1] - before[i] + START_NS + stolen_ns() - stolen);
		/* The PMU's share follows the time. */
		assert_time_with_slack(row->total[1].running_ns, row->total[CPU_TIME].count, 0);
	}
}

static void spinner_is_moved(void **state)
{
	move_spinner(false);
}

static void spinner_is_moved_while_the_reader_is_held(void **state)
{
	move_spinner(true);
}

static void descriptors_do_not_grow_with_cgroups(void **state)
{
	int count = in_guest() ? 300 : 10000;
	const char *last = format("n%d", count - 1);
	const char *script = "ulimit -n 256 && exec \"$@\"";
	char *lines;

	actor_run("repeat=%d [ mkdir=%s ]", count, test_cgroup_folder("n#"));
	lines = run_ok(ARGV("sh", "-c", script, "sh", built("sbmon"), "stat", "-x,", "-e",
			    "faults,faults:u,cs,migrations", "--for-each-cgroup",
			    format("%s/.*", test_cgroup_path("")), workload("actor"),
			    format("%s touch=4000 ] join", fork_into(last))))
			->err;
	count *= 4;
	for (char *line; *(line = strsep(&lines, "\n")); count--) {
		if (!strstr(line, format("/%s,", last)))
			assert_contains(line, "<not counted>");
		else if (strstr(line, "faults"))
			assert_touched(strtol(line, NULL, 10), 4000);
	}
	assert_int_equal(count, 0);
}

static void only_the_chosen_cpu_counts(void **state)
{
	uint64_t stolen = stolen_ns();
	struct meter *one, *each;

	test_cgroup_make("on0");
	test_cgroup_make("on1");
	one = meter_start(TARGET(.cpus = "1"),
			  COUNT(.cgroups = format("%s[01]", test_cgroup_path("on"))));
	each = meter_start(TARGET(.cpus = "0,1"),
			   COUNT(.cgroups = test_cgroup_path("on0"), .flags = SBMON_COUNT_PER_CPU));
	actor_run("cpu=0 %s spin=1000 ] cpu=1 %s spin=1000 ] join", fork_into("on0"),
		  fork_into("on1"));
	meter_stop(one);
	meter_stop(each);
	assert_time_with_slack(total_of(one, "on1", CPU_TIME), 1000 * MS,
			       START_NS + stolen_ns() - stolen);
	assert_int_equal(total_of(one, "on0", CPU_TIME), 0);
	assert_int_equal(each->nr_rows, 2);
	assert_time_with_slack(each->rows[0].total[CPU_TIME].count, 1000 * MS,
			       START_NS + stolen_ns() - stolen);
	assert_int_equal(each->rows[1].total[CPU_TIME].count, 0);
}

static void cgroups_and_processes_in_one_run(void **state)
{
	struct meter *meter = meter_start(
		NULL, COUNT(.rows = SBMON_ROW_TOTAL | SBMON_ROW_CGROUP | SBMON_ROW_PROCESS));
	uint64_t processes = 0;

	test_cgroup_make("both");
	actor_run("%s name=inboth touch=2000 ] join sleep=100", fork_into("both"));
	meter_stop(meter);
	assert_touched(total_of(meter, "both", FAULTS), 2000);
	assert_touched(meter_row(meter, SBMON_ROW_PROCESS, "inboth")->total[FAULTS].count, 2000);

	for (size_t i = 0; i < meter->nr_rows; i++)
		if (meter->rows[i].row.kind == SBMON_ROW_PROCESS)
			processes += meter->rows[i].total[CPU_TIME].count;
	assert_int_equal(meter_row(meter, SBMON_ROW_CGROUP, "/")->total[CPU_TIME].count, processes);
	assert_true(meter_total(meter, CPU_TIME) >= processes);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(new_cgroup_counts_from_its_first_instant),
		TEST(so_does_a_new_cgroup_in_the_target),
		TEST(removed_cgroups_keep_their_totals),
		TEST(removed_cgroup_is_shown_once_more),
		TEST(every_level_has_the_same_total),
		TEST(spinner_moves_itself),
		TEST(spinner_is_moved),
		TEST(spinner_is_moved_while_the_reader_is_held),
		TEST(descriptors_do_not_grow_with_cgroups),
		TEST(only_the_chosen_cpu_counts),
		TEST(cgroups_and_processes_in_one_run),
	};

	return RUN_TESTS(tests, argc, argv);
}
