// SPDX-License-Identifier: GPL-2.0-only
/* What BPF programs cost, who holds them and what they are attached to. */
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <sbmon/usage.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <bpf/libbpf.h>

#include "support/cgroup.h"
#include "support/monitor.h"
#include "support/process.h"
#include "support/prog.h"
#include "support/test.h"

#define MEGABYTE (1 << 20)

/* The last that was heard of one program. Readings come only when the test asks. */
struct probe {
	struct sbmon *mon;
	uint32_t id;
	bool listed, lists_own;
	struct sbmon_prog_usage usage;
	struct sbmon_bpf_usage all;
	size_t namesakes;
	char holders[256], attachments[1024];
};

#define append(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static void keep(struct probe *probe, const struct sbmon_prog_usage *usage)
{
	probe->listed = true;
	probe->usage = *usage;
	for (uint32_t i = 0; i < usage->nr_holders; i++)
		append(probe->holders, "%s[%d] ", usage->holders[i]->comm, usage->holders[i]->pid);
	for (uint32_t i = 0; i < usage->nr_attachments; i++)
		append(probe->attachments, "%s:%s ", usage->attachments[i]->kind,
		       usage->attachments[i]->target);
}

static int on_usage(const struct sbmon_event *event, void *context)
{
	const struct sbmon_bpf_usage *all = event->bpf_usage;
	struct probe *probe = context;

	probe->all = *all;
	probe->usage = (struct sbmon_prog_usage){};
	probe->listed = probe->lists_own = false;
	probe->namesakes = 0;
	*probe->holders = *probe->attachments = '\0';
	for (uint32_t i = 0; i < all->nr_progs; i++) {
		const struct sbmon_prog_usage *usage = all->progs[i];

		if (usage->prog->id == probe->id)
			keep(probe, usage);
		probe->namesakes += !strcmp(usage->prog->name, "usage_crowd");
		probe->lists_own |= !strncmp(usage->prog->name, "sbmon_", 6) && usage->nr_holders &&
				    usage->holders[0]->pid == getpid();
	}
	return 0;
}

/* The flush puts the test's reads before the last callback. */
static void free_handle(void *mon)
{
	sbmon_flush(mon);
	sbmon_free(mon);
}

static struct probe *probe_new(uint32_t id, const struct sbmon_opts *opts)
{
	struct probe *probe = allocate(sizeof(*probe));

	probe->id = id;
	assert_ok(sbmon_new(&probe->mon, opts));
	defer(free_handle, probe->mon);
	assert_ok(sbmon_subscribe(probe->mon, SBMON_BPF_USAGE, on_usage, probe));
	return probe;
}

static struct probe *probe_start(uint32_t id)
{
	struct sbmon_usage_opts opts = { .size = sizeof(opts), .flags = SBMON_USAGE_TIES };
	struct probe *probe = probe_new(id, NULL);

	assert_ok(sbmon_measure_bpf(probe->mon, &opts));
	assert_ok(sbmon_start(probe->mon));
	assert_ok(sbmon_tick(probe->mon));
	return probe;
}

static void close_later(void *fd)
{
	close(*(int *)fd);
}

static int held(long fd)
{
	int *kept = allocate(sizeof(*kept));

	*kept = (int)assert_sys(fd);
	defer(close_later, kept);
	return *kept;
}

/* It returns 1, and has @map unless that is negative. */
static int load(enum bpf_prog_type type, int map)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_LD | BPF_DW, .dst_reg = 1, .src_reg = BPF_PSEUDO_MAP_FD, .imm = map },
		{},
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	size_t skipped = map < 0 ? 2 : 0;

	return held(bpf_prog_load(type, "measured", "GPL", code + skipped, 4 - skipped, NULL));
}

static void run_on_each_cpu(int fd, int times)
{
	char packet[64] = "";
	cpu_set_t allowed, one;

	assert_sys(sched_getaffinity(0, sizeof(allowed), &allowed));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int pair[2];

		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		assert_sys(sched_setaffinity(0, sizeof(one), &one));
		assert_sys(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
		assert_sys(setsockopt(pair[1], SOL_SOCKET, SO_ATTACH_BPF, &fd, sizeof(fd)));
		for (int i = 0; i < times; i++) {
			assert_sys(send(pair[0], packet, sizeof(packet), 0));
			assert_sys(recv(pair[1], packet, sizeof(packet), 0));
		}
		close(pair[0]);
		close(pair[1]);
	}
	assert_sys(sched_setaffinity(0, sizeof(allowed), &allowed));
}

static uint64_t memlock_of(int fd)
{
	const char *field = strstr(read_file(format("/proc/self/fdinfo/%d", fd)), "memlock:");

	return strtoull(field + strlen("memlock:"), NULL, 10);
}

static void runs_and_time_are_the_kernels_on_all_cpus(void **state)
{
	int fd = load(BPF_PROG_TYPE_SOCKET_FILTER, -1);
	struct probe *probe = probe_start(prog_info(fd).id);
	struct bpf_prog_info first;

	run_on_each_cpu(fd, 100);
	first = prog_info(fd);
	assert_ok(sbmon_tick(probe->mon));
	assert_true(first.run_cnt >= 100 && first.run_time_ns > 0);
	assert_int_equal(probe->usage.runs, first.run_cnt);
	assert_int_equal(probe->usage.run_ns, first.run_time_ns);
	assert_int_equal(probe->usage.bytes, memlock_of(fd));

	run_on_each_cpu(fd, 50);
	assert_ok(sbmon_tick(probe->mon));
	assert_int_equal(probe->usage.runs, first.run_cnt / 2);
	assert_int_equal(probe->usage.total_runs, prog_info(fd).run_cnt);
	assert_int_equal(probe->usage.run_ns, prog_info(fd).run_time_ns - first.run_time_ns);
	assert_true(probe->all.own_run_ns > 0);
	assert_false(probe->lists_own);
}

static void runs_from_before_the_start_are_in_no_interval(void **state)
{
	int fd = load(BPF_PROG_TYPE_SOCKET_FILTER, -1);
	struct probe *probe;

	held(bpf_enable_stats(BPF_STATS_RUN_TIME));
	run_on_each_cpu(fd, 10);
	probe = probe_start(prog_info(fd).id);
	assert_int_equal(probe->usage.runs, 0);
	assert_true(probe->usage.total_runs >= 10);
}

static void a_new_program_counts_from_its_load_and_goes_with_its_unload(void **state)
{
	struct probe *probe = probe_start(0);
	struct child *child = child_start(ARGV(workload("filters"), "newcomer", "1"));

	probe->id = child_number(child);
	kill(child->pid, SIGUSR1);
	assert_string_equal(child_line(child), "ran");
	assert_ok(sbmon_tick(probe->mon));
	assert_int_equal(probe->usage.runs, 1000);

	kill(child->pid, SIGKILL);
	wait_until(!sbmon_tick(probe->mon) && !probe->listed);
}

static void the_timing_ends_with_the_run(void **state)
{
	int fd = load(BPF_PROG_TYPE_SOCKET_FILTER, -1);
	size_t before = count_entries("/proc/self/fd");
	struct sbmon *mon;

	assert_ok(sbmon_new(&mon, NULL));
	assert_ok(sbmon_measure_bpf(mon, NULL));
	assert_ok(sbmon_start(mon));
	sbmon_free(mon);
	assert_int_equal(count_entries("/proc/self/fd"), before);

	/* Anywhere else, another tool may have it on. */
	run_on_each_cpu(fd, 10);
	if (in_guest())
		assert_int_equal(prog_info(fd).run_cnt, 0);
}

static void a_shared_map_counts_for_each_program_and_once_in_all(void **state)
{
	int map = held(bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, 1024, 65536, NULL));
	struct probe *probe = probe_start(prog_info(load(BPF_PROG_TYPE_SOCKET_FILTER, map)).id);
	uint64_t bytes = memlock_of(map), before = probe->all.map_bytes;

	assert_in_range(bytes, 64 * MEGABYTE, 65 * MEGABYTE);
	assert_int_equal(probe->usage.map_bytes, bytes);
	for (int i = 0; i < 32; i++)
		probe->id = prog_info(load(BPF_PROG_TYPE_SOCKET_FILTER, map)).id;
	assert_ok(sbmon_tick(probe->mon));
	assert_int_equal(probe->usage.map_bytes, bytes);
	assert_in_range(probe->all.map_bytes, bytes, before + 8 * bytes);
}

static void the_size_of_a_map_follows_its_growth(void **state)
{
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_NO_PREALLOC);
	int map = held(bpf_map_create(BPF_MAP_TYPE_HASH, NULL, 4, 64, 4096, &opts));
	struct probe *probe = probe_start(prog_info(load(BPF_PROG_TYPE_SOCKET_FILTER, map)).id);
	char value[64] = "";

	for (uint32_t key = 0; key < 1000; key++)
		wait_until(!bpf_map_update_elem(map, &key, value, BPF_ANY));
	wait_until(!sbmon_tick(probe->mon) && probe->usage.map_bytes == memlock_of(map));
}

static void check_ties(int fd, const char *attachments)
{
	struct probe *probe = probe_start(prog_info(fd).id);

	assert_string_equal(probe->attachments, attachments);
	assert_string_equal(probe->holders, format("usage[%d] ", getpid()));
}

static void a_tracepoint_is_named(void **state)
{
	int fd = load(BPF_PROG_TYPE_RAW_TRACEPOINT, -1);

	held(bpf_raw_tracepoint_open("task_rename", fd));
	check_ties(fd, "raw_tracepoint:task_rename ");
}

static int open_event(void)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1000000,
					.disabled = 1 };

	return held(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

static void perf_events_are_found_with_and_without_a_link(void **state)
{
	int plain = load(BPF_PROG_TYPE_PERF_EVENT, -1), linked = load(BPF_PROG_TYPE_PERF_EVENT, -1);

	assert_sys(ioctl(open_event(), PERF_EVENT_IOC_SET_BPF, plain));
	held(bpf_link_create(linked, open_event(), BPF_PERF_EVENT, NULL));
	check_ties(plain, "perf_event:software ");
	check_ties(linked, "perf_event:software ");
}

static void cgroups_are_found_with_and_without_a_link(void **state)
{
	int fd = load(BPF_PROG_TYPE_CGROUP_SKB, -1), plain, linked;

	test_cgroup_make("linked");
	test_cgroup_make("plain");
	linked = held(open(test_cgroup_folder("linked"), O_RDONLY | O_CLOEXEC));
	plain = held(open(test_cgroup_folder("plain"), O_RDONLY | O_CLOEXEC));
	held(bpf_link_create(fd, linked, BPF_CGROUP_INET_INGRESS, NULL));
	assert_sys(bpf_prog_attach(fd, plain, BPF_CGROUP_INET_EGRESS, 0));
	check_ties(fd, format("cgroup:%s cgroup:%s ", test_cgroup_path("linked"),
			      test_cgroup_path("plain")));
}

static void a_tail_call_names_its_map(void **state)
{
	int map = held(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "jumps", 4, 4, 1000, NULL));
	int fd = load(BPF_PROG_TYPE_SOCKET_FILTER, -1);

	assert_sys(bpf_map_update_elem(map, &(uint32_t){ 999 }, &fd, BPF_ANY));
	check_ties(fd, "tail_call:jumps ");
}

static void go_back(void *namespace)
{
	setns(*(int *)namespace, CLONE_NEWNET);
}

static void xdp_is_found_with_and_without_a_link(void **state)
{
	int plain = load(BPF_PROG_TYPE_XDP, -1), linked = load(BPF_PROG_TYPE_XDP, -1);
	int *home = allocate(sizeof(*home));

	*home = held(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
	defer(go_back, home);
	assert_sys(unshare(CLONE_NEWNET));
	held(bpf_link_create(linked, (int)if_nametoindex("lo"), BPF_XDP, NULL));
	held(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
	assert_sys(unshare(CLONE_NEWNET));
	assert_sys(bpf_xdp_attach((int)if_nametoindex("lo"), plain, 0, NULL));
	check_ties(plain, "xdp:lo ");
	check_ties(linked, "xdp:lo ");
}

static void holders_come_and_go(void **state)
{
	struct child *child = child_start(ARGV(workload("filters"), "shared", "1"));
	struct probe *probe = probe_start(child_number(child));
	const char *theirs = format("filters[%d] ", child->pid);
	const char *ours = format("usage[%d] ", getpid());

	assert_string_equal(probe->holders, theirs);
	assert_contains(probe->attachments, "socket:UNIX");

	held(bpf_prog_get_fd_by_id(probe->id));
	kill(child->pid, SIGKILL);
	child_wait(child);
	/* Each load brings the next descriptor scan forward. */
	wait_until(!close(prog_load("nudge")) && !sbmon_tick(probe->mon) &&
		   !strcmp(probe->holders, ours));
	assert_string_equal(probe->attachments, "");
}

static void more_programs_than_one_record_holds_are_all_listed(void **state)
{
	struct child *child = child_start(ARGV(workload("filters"), "usage_crowd", "1200"));
	struct probe *probe = probe_start(child_number(child));

	assert_int_equal(probe->namesakes, 1200);
	assert_int_equal(probe->usage.nr_holders, 1);
}

static void a_replay_has_the_same_figures(void **state)
{
	struct sbmon_usage_opts opts = { .size = sizeof(opts), .flags = SBMON_USAGE_TIES };
	struct sbmon_save_opts save = { .size = sizeof(save), .path = scratch("dump") };
	struct child *child = child_start(ARGV(workload("filters"), "saved", "1", "steady"));
	struct probe *live = probe_new(child_number(child), NULL), *replay;

	assert_ok(sbmon_measure_bpf(live->mon, &opts));
	assert_ok(sbmon_save(live->mon, &save));
	assert_ok(sbmon_start(live->mon));
	wait_until(!sbmon_tick(live->mon) && live->usage.runs);
	assert_ok(sbmon_flush(live->mon));
	assert_ok(sbmon_stop(live->mon));

	replay = probe_new(live->id, OPTS(.input = save.path));
	assert_int_equal(sbmon_measure_bpf(replay->mon, NULL), -ENOTSUP);
	assert_ok(sbmon_start(replay->mon));
	assert_ok(sbmon_wait(replay->mon));
	assert_int_equal(replay->usage.total_run_ns, live->usage.total_run_ns);
	assert_int_equal(replay->all.interval_ns, live->all.interval_ns);
	assert_string_equal(replay->holders, live->holders);
	assert_string_equal(replay->attachments, live->attachments);
}

static void misuse_is_refused(void **state)
{
	struct sbmon_usage_opts unknown = { .size = sizeof(unknown), .flags = 1 << 20 };
	struct probe *probe = probe_new(0, NULL);

	assert_int_equal(sbmon_measure_bpf(probe->mon, &unknown), -EINVAL);
	assert_ok(sbmon_measure_bpf(probe->mon, NULL));
	assert_int_equal(sbmon_measure_bpf(probe->mon, NULL), -EALREADY);
	assert_ok(sbmon_start(probe->mon));
	assert_int_equal(sbmon_measure_bpf(probe->mon, NULL), -EBUSY);
}

/* The command's own tests need tools that guests lack. This shows that it works there. */
static void top_shows_all_its_tables(void **state)
{
	struct child *child = child_start(ARGV(workload("filters"), "shown", "1", "steady"));
	long id = child_number(child);
	struct outcome *top = run_sbmon("top", "-j", "-n2", "-d0.2", "--view=all");

	assert_int_equal(top->status, 0);
	assert_contains(top->out, format("{\"id\":%ld,\"name\":\"shown\"", id));
	assert_contains(top->out,
			format("{\"pid\":%d,\"comm\":\"filters\",\"cgroup\"", child->pid));
	assert_contains(top->out, "{\"path\":\"/\"");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(the_timing_ends_with_the_run),
		TEST(runs_and_time_are_the_kernels_on_all_cpus),
		TEST(runs_from_before_the_start_are_in_no_interval),
		TEST(a_new_program_counts_from_its_load_and_goes_with_its_unload),
		TEST(a_shared_map_counts_for_each_program_and_once_in_all),
		TEST(the_size_of_a_map_follows_its_growth),
		TEST(a_tracepoint_is_named),
		TEST(perf_events_are_found_with_and_without_a_link),
		TEST(cgroups_are_found_with_and_without_a_link),
		TEST(a_tail_call_names_its_map),
		TEST(xdp_is_found_with_and_without_a_link),
		TEST(holders_come_and_go),
		TEST(more_programs_than_one_record_holds_are_all_listed),
		TEST(a_replay_has_the_same_figures),
		TEST(misuse_is_refused),
		TEST(top_shows_all_its_tables),
	};

	return RUN_TESTS(tests, argc, argv);
}
