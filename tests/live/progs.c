// SPDX-License-Identifier: GPL-2.0-only
/* BPF programs' loads and unloads, and the table of programs. */
#include <bpf/bpf.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "support/cgroup.h"
#include "support/monitor.h"
#include "support/process.h"
#include "support/prog.h"
#include "support/tables.h"
#include "support/test.h"

/* A name that other runs of this test do not use. */
static char *own_name(const char *suffix)
{
	return format("p%d_%s", getpid(), suffix);
}

static void a_load_has_all_that_the_kernel_knows(void **state)
{
	struct monitor *monitor = monitor_start(SBMON_BPF_EVENTS, NULL, NULL);
	int map = assert_sys(bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 4, 1, NULL));
	const struct bpf_insn code[] = {
		{ .code = BPF_LD | BPF_DW, .dst_reg = 1, .src_reg = BPF_PSEUDO_MAP_FD, .imm = map },
		{},
		{ .code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	uint64_t before = now_ns();
	int fd = assert_sys(prog_load_code("two_functions", code, sizeof(code) / sizeof(*code)));
	struct bpf_prog_info info = prog_info(fd);
	struct bpf_map_info map_info = {};
	const struct seen *load;

	assert_sys(bpf_obj_get_info_by_fd(map, &map_info, &(uint32_t){ sizeof(map_info) }));
	assert_ok(sbmon_flush(monitor->mon));
	load = only_seen(monitor, .id = info.id, .name = "two_functions", .pid = getpid(),
			 .tid = getpid(), .comm = "progs");
	assert_memory_equal(load->prog.tag, info.tag, sizeof(info.tag));
	assert_in_range(load->prog.load_ns, before, now_ns());
	assert_string_equal(load->prog.type, "socket_filter");
	assert_int_equal(load->prog.xlated_size, info.xlated_prog_len);
	assert_int_equal(load->prog.nr_ranges, 2);
	assert_int_equal(load->prog.ranges[0].size + load->prog.ranges[1].size,
			 info.jited_prog_len);
	assert_int_equal(load->prog.nr_maps, 1);
	assert_int_equal(load->prog.map_ids[0], map_info.id);

	/* It would never come if sbmon kept a descriptor. */
	close(fd);
	close(map);
	wait_until(count_seen(monitor, .kind = SBMON_BPF_UNLOAD, .id = info.id));
	assert_int_equal(only_seen(monitor, .kind = SBMON_BPF_UNLOAD, .id = info.id)->prog.load_ns,
			 load->prog.load_ns);
}

static void check_short_lives(bool paused)
{
	struct monitor *monitor = monitor_start(SBMON_BPF_EVENTS, OPTS(.ring_pages = 1024), NULL);
	struct child *child;

	if (paused)
		monitor_pause(monitor);
	child = actor_start("name=loader repeat=1000 [ load=brief_# ]");
	assert_int_equal(child_wait(child), 0);
	monitor_resume(monitor);
	wait_until(count_seen(monitor, .kind = SBMON_BPF_UNLOAD, .pid = child->pid) >= 1000);
	monitor_stop(monitor);

	assert_int_equal(count_seen(monitor, .pid = child->pid), 2000);
	for (int i = 0; i < 1000; i++)
		assert_string_equal(story(monitor, .pid = child->pid, .comm = "loader",
					  .name = format("brief_%d", i)),
				    "load unload");
}

static void short_lives_are_named_pairs(void **state)
{
	check_short_lives(false);
}

static void short_lives_are_named_pairs_for_a_stopped_reader(void **state)
{
	check_short_lives(true);
}

static void a_rejected_program_is_no_load(void **state)
{
	const struct bpf_insn returns_nothing = { .code = BPF_JMP | BPF_EXIT };
	struct monitor *monitor = monitor_start(SBMON_BPF_EVENTS, NULL, NULL);

	assert_int_equal(prog_load_code("rejected", &returns_nothing, 1), -1);
	assert_int_equal(errno, EACCES);
	close(assert_sys(prog_load("accepted")));
	monitor_stop(monitor);
	only_seen(monitor, .kind = SBMON_BPF_LOAD, .pid = getpid());
	only_seen(monitor, .kind = SBMON_BPF_LOAD, .pid = getpid(), .name = "accepted");
}

static void the_loaders_cgroup_is_known(void **state)
{
	const uint32_t masks[] = { SBMON_BPF_LOAD, SBMON_BPF_LOAD | SBMON_CGROUP_MOVE };

	test_cgroup_make("a");
	for (size_t i = 0; i < 2; i++) {
		struct monitor *monitor = monitor_start(masks[i], NULL, NULL);
		struct child *child =
			actor_start("enter=%s load=inside tid wait", test_cgroup_folder("a"));

		child_number(child);
		monitor_stop(monitor);
		assert_string_equal(only_seen(monitor, .pid = child->pid, .name = "inside")->cgroup,
				    test_cgroup_path("a"));
	}
}

static void an_existing_program_is_announced_and_its_unload_seen(void **state)
{
	uint64_t before = now_ns();
	int fd = assert_sys(prog_load("existing"));
	uint64_t after = now_ns();
	uint32_t id = prog_info(fd).id;
	struct monitor *monitor = monitor_start(SBMON_BPF_EVENTS | SBMON_SCANNED, NULL, NULL);
	const struct seen *load = only_seen(monitor, .id = id, .flags = SBMON_SCANNED);

	assert_string_equal(load->name, "existing");
	assert_string_equal(load->prog.type, "socket_filter");
	assert_int_equal(load->pid, 0);
	/* It is converted from another clock, by two readings. */
	assert_in_range(load->prog.load_ns, before - 20000000, after + 20000000);
	close(fd);
	wait_until(count_seen(monitor, .id = id) > 1);
	assert_string_equal(story(monitor, .id = id, .name = "existing"), "load unload");
}

static void its_own_programs_are_left_out(void **state)
{
	struct monitor *monitor =
		monitor_start(SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_SCANNED, NULL, NULL);
	size_t own = 0;

	assert_ok(sbmon_flush(monitor->mon));
	for (uint32_t id = 0; !bpf_prog_get_next_id(id, &id);) {
		if (!holds_prog(id))
			continue;
		assert_int_equal(count_seen(monitor, .kind = SBMON_BPF_EVENTS, .id = id), 0);
		own++;
	}
	assert_int_not_equal(own, 0);
}

static void programs_are_loaded_only_when_needed(void **state)
{
	struct monitor *owner = monitor_start(SBMON_BPF_LOAD, NULL, NULL);
	struct monitor *monitor = monitor_start(SBMON_BPF_EVENTS, NULL, NULL);

	monitor_stop(monitor);
	assert_ok(sbmon_flush(owner->mon));
	assert_int_equal(count_seen(owner, .pid = getpid()), 0);

	monitor_stop(monitor_start(SBMON_EXIT, NULL, NULL));
	monitor_stop(owner);
	assert_int_not_equal(count_seen(owner, .pid = getpid()), 0);
	/* And the end of the run has unloaded them. */
	for (size_t i = 0; i < owner->count; i++)
		assert_false(holds_prog(owner->events[i]->id));
}

static void check_each_once(struct monitor *monitor, const char *name)
{
	for (size_t i = 0; i < monitor->count; i++) {
		const struct seen *seen = monitor->events[i];

		if (seen->name && !strcmp(seen->name, name))
			only_seen(monitor, .id = seen->id, .kind = seen->kind);
	}
}

static void starts_amid_loads_see_each_program_once(void **state)
{
	char *name = own_name("churn");
	struct child *child = actor_start(
		"tid repeat [ fork [ repeat=10 [ hold=%s load=%s ] sleep=1 ] join ]", name, name);

	child_number(child);
	for (int round = 0; round < (in_guest() ? 20 : 100); round++) {
		struct monitor *monitor =
			monitor_start(SBMON_BPF_EVENTS | SBMON_SCANNED, NULL, NULL);

		assert_sys(kill(-child->pid, SIGSTOP));
		stop_when_progs_are_steady(monitor, name);
		assert_sys(kill(-child->pid, SIGCONT));
		check_each_once(monitor, name);
	}
}

static void many_programs_are_listed_and_memory_stays_flat(void **state)
{
	int held = in_guest() ? 500 : 5000, rounds = 10 * held;
	char *name = own_name("held");
	struct child *child = actor_start(
		"repeat=%d [ hold=%s ] tid repeat=2 [ wait repeat=%d [ load=passing ] tid ] wait",
		held, name, rounds / 2);
	struct sbmon *mon;
	struct monitor *monitor;
	size_t heap[2];

	child_number(child);
	monitor = monitor_start(SBMON_READY, NULL, NULL);
	mon = monitor->mon;
	for (int half = 0; half < 2; half++) {
		child_go(child);
		child_number(child);
		assert_ok(sbmon_flush(mon));
		heap[half] = heap_in_use();
	}
	assert_int_equal(stop_when_progs_are_steady(monitor, name), held);
	/* The queue may have grown for a burst; a leak would take more than this for each round. */
	assert_in_range(heap[1], 0, heap[0] + (4 << 20));
	assert_int_equal(progs_in_table(mon, "passing"), 0);
}

/* Some kernels write a wrong size into the records of the second listener. */
static void check_beside_perf(bool perf_first)
{
	struct monitor *monitor = monitor_new(SBMON_BPF_EVENTS, NULL, NULL);
	char *data = scratch("perf.data"), *name = own_name("shared"), *script;
	struct child *perf;
	size_t symbols = 0;

	if (!perf_first)
		assert_ok(sbmon_start(monitor->mon));
	perf = child_start(ARGV("perf", "record", "-q", "-aBN", "--synth=no", "-e", "dummy", "-o",
				data, "--", workload("actor"),
				format("tid wait repeat=50 [ load=%s ] tid wait", name)));
	child_number(perf);
	if (perf_first)
		assert_ok(sbmon_start(monitor->mon));
	child_go(perf);
	child_number(perf);
	wait_until(count_seen(monitor, .kind = SBMON_BPF_UNLOAD, .name = name) >= 50);
	monitor_stop(monitor);
	assert_int_equal(child_wait(perf), 0);

	assert_int_equal(count_seen(monitor, .name = name, .comm = "actor"), 100);
	script = run_ok(ARGV("perf", "script", "--show-bpf-events", "-i", data))->out;
	while ((script = strstr(script + 1, name)))
		symbols++;
	assert_in_range(symbols, 100, 150);
}

static void perf_may_start_first(void **state)
{
	check_beside_perf(true);
}

static void perf_may_start_second(void **state)
{
	check_beside_perf(false);
}

static void a_loader_that_is_gone_has_no_cgroup_but_its_own(void **state)
{
	struct monitor *plain, *with_moves;
	struct child *loader, *usurper;
	uint64_t gone;

	test_cgroup_make("a");
	plain = monitor_start(SBMON_BPF_LOAD, NULL, NULL);
	with_moves = monitor_start(SBMON_BPF_LOAD | SBMON_CGROUP_MOVE, NULL, NULL);
	monitor_pause(plain);
	monitor_pause(with_moves);
	actor_run("enter=%s load=%s", test_cgroup_folder("a"), own_name("gone"));
	loader = actor_start("enter=%s load=%s", test_cgroup_folder("a"), own_name("reused"));
	child_wait(loader);
	/* /proc tells a birth in hundredths of a second. */
	gone = now_ns();
	wait_until(now_ns() > gone + 20000000);
	usurper = actor_start("fork_as=%d [ tid wait ] join", loader->pid);
	child_number(usurper);
	monitor_resume(plain);
	monitor_resume(with_moves);
	monitor_stop(plain);
	monitor_stop(with_moves);

	for (int i = 0; i < 2; i++) {
		const char *name = own_name(i ? "reused" : "gone");

		assert_null(only_seen(plain, .name = name)->cgroup);
		only_seen(with_moves, .name = name, .cgroup = test_cgroup_path("a"));
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_load_has_all_that_the_kernel_knows),
		TEST(short_lives_are_named_pairs),
		TEST(short_lives_are_named_pairs_for_a_stopped_reader),
		TEST(a_rejected_program_is_no_load),
		TEST(the_loaders_cgroup_is_known),
		TEST(an_existing_program_is_announced_and_its_unload_seen),
		TEST(its_own_programs_are_left_out),
		TEST(programs_are_loaded_only_when_needed),
		TEST(starts_amid_loads_see_each_program_once),
		TEST(many_programs_are_listed_and_memory_stays_flat),
		TEST(perf_may_start_first),
		TEST(perf_may_start_second),
		TEST(a_loader_that_is_gone_has_no_cgroup_but_its_own),
	};

	return RUN_TESTS(tests, argc, argv);
}
