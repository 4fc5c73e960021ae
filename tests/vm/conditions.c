// SPDX-License-Identifier: GPL-2.0-only
/* stat, record, top, serve and doctor, on unusual machines and with few privileges. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/cgroup.h"
#include "support/process.h"
#include "support/settings.h"
#include "support/test.h"

#define PAGES 3000
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define NOBODY "/usr/bin/setpriv --reuid=65534 --regid=65534 --clear-groups"
#define WITH(caps) NOBODY " --inh-caps " caps " --ambient-caps " caps
#define TWO_CAPS WITH("+bpf,+perfmon")
#define METRICS "http://127.0.0.1:9841/metrics"

struct condition {
	const char *launcher; /* shell words that go before sbmon */
	const char *leaf;     /* the path that sbmon has for the test's cgroup "job/leaf" */
	bool no_programs;
	int pid; /* of a command, if that is known */
};

static char *const *shell(const char *launcher, const char *arguments)
{
	const char **argv = allocate(4 * sizeof(*argv));

	argv[0] = "sh";
	argv[1] = "-c";
	argv[2] = format("cd /tmp; exec %s sbmon %s", launcher, arguments);
	return (char *const *)argv;
}

static long number_after(const char *text, const char *part)
{
	assert_contains(text, part);
	return strtol(strstr(text, part) + strlen(part), NULL, 10);
}

/* On the last CPU, beyond any hole in the numbers. */
static char *work(void)
{
	return format("cpu=%ld touch=%d", sysconf(_SC_NPROCESSORS_CONF) - 1, PAGES);
}

static void work_in_leaf(void)
{
	actor_run("enter=%s %s", test_cgroup_folder("job/leaf"), work());
}

static void assert_faults(long faults)
{
	assert_in_range(faults, PAGES, PAGES + 300);
}

static void end_well(struct child *child)
{
	kill(-child->pid, SIGTERM);
	while (fgetc(child->output) != EOF)
		continue;
	assert_int_equal(child_wait(child), 0);
}

static void check_stat(const struct condition *condition)
{
	uint64_t start = now_ns();
	char *out =
		run_ok(shell(condition->launcher,
			     format("stat -x, -o - -e faults,faults:u,duration_time --per-process"
				    " actor tid %s sleep=100",
				    work())))
			->out;
	long pid = strtol(out, NULL, 10);
	char *row = format("\nactor-%ld,", pid);

	assert_int_equal(pid, condition->pid ?: pid);
	assert_faults(number_after(out, row));
	assert_faults(number_after(strstr(out, ",faults,") ?: "", row));
	assert_in_range(number_after(strstr(out, ",faults:u,") ?: "", row), 100000000,
			now_ns() - start);
}

static void check_record(const struct condition *condition)
{
	uint64_t start = now_ns();
	struct outcome *run = run_ok(
		shell(condition->launcher, format("record --off-cpu -F 99 -o profile actor %s"
						  " exec [ waiter chain ]",
						  work())));
	long slept = strtol(run->out, NULL, 10);
	char *json = run_sbmon("report", "-i", "/tmp/profile", "--format", "json")->out;
	char *folded = run_sbmon("report", "-i", "/tmp/profile", "--format", "folded")->out;

	assert_in_range(number_after(json, "\"blocked_ns\":"), slept / 2, now_ns() - start);
	if (condition->pid)
		assert_int_equal(number_after(json, "\"pid\":"), condition->pid);
	assert_contains(folded, "main;chain;outer;inner");
	if (strstr(folded, "hrtimer_nanosleep_[k]"))
		assert_null(strstr(run->err, "warning"));
	else
		assert_contains(run->err, "CAP_SYSLOG");
	assert_sys(unlink("/tmp/profile"));
}

static bool is_about_300_ms(uint64_t ns)
{
	return ns >= 270000000 && ns <= 330000000;
}

/* By top's clock and by ours. A stall can spoil an interval, but not each one. */
static void assert_intervals_of_300_ms(struct child *top)
{
	uint64_t told = 0, waited = 0;

	for (int i = 0; i < 30; i++) {
		uint64_t start = now_ns();

		told = number_after(child_line(top), "\"interval_ns\":");
		waited = now_ns() - start;
		if (is_about_300_ms(told) && is_about_300_ms(waited))
			return;
	}
	fail_msg("the last interval took %" PRIu64 " ns, and top told %" PRIu64, waited, told);
}

static void check_top(const struct condition *condition)
{
	uint64_t start = now_ns();
	struct child *top = child_start(
		shell(condition->launcher, format("top -j -I 300 -f leaf --view cgroups,%s",
						  condition->no_programs ? "" : "programs")));
	const char *row = format("\"path\":\"%s\"", condition->leaf);
	char *line = child_line(top);

	if (!condition->no_programs)
		assert_contains(line, "\"name\":\"leaf_holder\"");
	work_in_leaf();
	wait_until(number_after(strstr(line = child_line(top), row) ?: line, "\"total_faults\":") >=
		   PAGES);
	assert_faults(number_after(strstr(line, row) ?: "", "\"total_faults\":"));
	assert_in_range(number_after(line, "\"interval_ns\":"), 1, now_ns() - start);
	assert_intervals_of_300_ms(top);
	end_well(top);
}

static void check_serve(const struct condition *condition)
{
	struct child *serve = child_start(
		shell(condition->launcher,
		      condition->no_programs ? "serve --no-programs 2>&1" : "serve 2>&1"));
	char *metrics;

	assert_contains(child_line(serve), METRICS);
	work_in_leaf();
	actor_run("load=brief");
	metrics = run_ok(ARGV("wget", "-qO-", METRICS))->out;
	assert_faults(number_after(
		metrics, format("{cgroup=\"%s\",event=\"page-faults\"} ", condition->leaf)));
	assert_int_equal(number_after(metrics, "\nsbmon_bpf_program_loads_total "), 1);
	if (!condition->no_programs)
		assert_contains(metrics, "name=\"leaf_holder\"");
	end_well(serve);
}

static void check_all(struct condition condition)
{
	child_number(actor_start("hold=leaf_holder tid wait"));
	test_cgroup_make("job");
	test_cgroup_make("job/leaf");
	condition.leaf = condition.leaf ?: test_cgroup_path("job/leaf");
	check_stat(&condition);
	check_record(&condition);
	check_top(&condition);
	check_serve(&condition);
}

static void in_a_container(void **state)
{
	check_all((struct condition){
		.launcher =
			format("sh -c 'echo 0 >%s/cgroup.procs; exec \"$@\"' sh /usr/bin/unshare"
			       " --cgroup --pid --fork --mount-proc --time --monotonic 5000"
			       " --boottime 9000",
			       test_cgroup_folder("job")),
		.pid = 2,
		.leaf = "/leaf" });
}

static void with_a_hole_in_the_cpus_no_jit_and_hidden_addresses(void **state)
{
	set_online(1, false);
	set_file("/proc/sys/net/core/bpf_jit_enable", "0");
	set_file("/proc/sys/kernel/kptr_restrict", "2");
	check_all((struct condition){ .launcher = "" });
}

static void with_two_capabilities(void **state)
{
	set_file(PARANOID, "2");
	check_all((struct condition){ .launcher = TWO_CAPS, .no_programs = true });
}

static const char *const counting[] = { "stat true", "stat -e faults:u true",
					"record --off-cpu true", "top -n 1 --view cgroups",
					"serve --no-programs" };
static const char *const timing[] = { "top -n 1", "serve" };

static void refuse_each(const char *launcher, const char *const *commands, size_t count,
			const char *cause)
{
	for (size_t i = 0; i < count; i++) {
		struct outcome *outcome = run_program(shell(launcher, commands[i]));

		assert_contains(outcome->err, cause);
		assert_int_equal(outcome->status, 1);
	}
}

#define assert_refused(launcher, commands, cause) \
	refuse_each(launcher, commands, sizeof(commands) / sizeof(*(commands)), cause)

static void refusals_name_what_would_do(void **state)
{
	char *doctor;

	set_file(PARANOID, "2");
	assert_refused(NOBODY, counting, "CAP_PERFMON");
	assert_refused(NOBODY, timing, "CAP_SYS_ADMIN");
	assert_refused(TWO_CAPS, timing, "does without the timing");
	doctor = run_program(shell(NOBODY, "doctor"))->out;
	assert_contains(doctor, "works   watch a command of your own");
	assert_contains(strstr(doctor, "fails   top, serve") ?: doctor, "CAP_SYS_ADMIN");

	set_file(PARANOID, "3");
	assert_refused(NOBODY, ((const char *[]){ "stat -e cs true", "record --off-cpu true" }),
		       "CAP_SYS_ADMIN");
	assert_refused(TWO_CAPS, counting, "perf_event_paranoid");
	run_ok(shell(WITH("+sys_admin"), "stat -e faults:u true"));
}

static void without_btf(void **state)
{
	char *doctor;

	set_mount("tmpfs", "/sys/kernel/btf");
	assert_refused("", counting, "CONFIG_DEBUG_INFO_BTF");
	assert_refused("", timing, "CONFIG_DEBUG_INFO_BTF");
	run_ok(shell("", "top -n 1 -I 10 --view loads"));
	run_ok(shell("", "record -o profile actor fork [ exec [ waiter spin 100 ] ] join"));
	assert_contains(run_ok(shell("", "report -i profile --format folded"))->out, "waiter;burn");
	assert_sys(unlink("/tmp/profile"));

	doctor = run_program(shell("", "doctor"))->out;
	assert_contains(doctor, "works   list loaded programs");
	assert_contains(doctor, "works   show JIT addresses");
	assert_contains(doctor, "works   name kernel functions");
	assert_contains(strstr(doctor, "fails   stat: software") ?: "", "CONFIG_DEBUG_INFO_BTF");
}

static void tracepoints_are_counted_and_sampled(void **state)
{
	const char *forks = "-e sched:sched_process_fork actor repeat=20 [ fork [ ] join ]";

	set_mount("tracefs", "/sys/kernel/tracing");
	assert_contains(run_ok(shell("", format("stat -x, %s", forks)))->err,
			"20,,sched:sched_process_fork,");
	assert_contains(run_ok(shell("", format("record -o profile %s", forks)))->err,
			"wrote 20 samples");
	assert_contains(run_ok(ARGV("perf", "script", "-i", "/tmp/profile"))->out,
			"sched:sched_process_fork");
	assert_sys(unlink("/tmp/profile"));

	set_file(PARANOID, "2");
	assert_refused(TWO_CAPS, ((const char *[]){ "stat -e sched:sched_switch true" }),
		       "CAP_DAC_READ_SEARCH");
	run_ok(shell(WITH("+bpf,+perfmon,+dac_read_search"), "stat -e SCHED:Sched_Switch true"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(in_a_container),
		TEST(with_a_hole_in_the_cpus_no_jit_and_hidden_addresses),
		TEST(with_two_capabilities),
		TEST(refusals_name_what_would_do),
		TEST(without_btf),
		TEST(tracepoints_are_counted_and_sampled),
	};

	return RUN_TESTS(tests, argc, argv);
}
