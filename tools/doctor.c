// SPDX-License-Identifier: GPL-2.0-only
/* Tries each feature for real. The library's own refusal names the remedy. */
#include <errno.h>
#include <linux/bpf.h>
#include <sbmon/count.h>
#include <sbmon/profile.h>
#include <sbmon/usage.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "command.h"
#include "kernel_names.h"
#include "output/text.h"
#include "run.h"

struct trial {
	const char *feature;
	uint32_t flags, mask;
	const struct sbmon_target *target;
	int (*configure)(struct sbmon *mon);
	/* For what a run can do without: whether it had it, and else why not. */
	bool (*shows)(const struct sbmon_event *event);
	const char *lack;
};

static int count(struct sbmon *mon, const char *events)
{
	return sbmon_count(mon, &(struct sbmon_count_opts){ sizeof(struct sbmon_count_opts),
							    .events = events });
}

static int count_software(struct sbmon *mon)
{
	return count(mon, "task-clock,cs,faults");
}

static int count_hardware(struct sbmon *mon)
{
	return count(mon, "cycles");
}

static int profile(struct sbmon *mon)
{
	struct sbmon_profile_opts opts = { .size = sizeof(opts), .flags = SBMON_PROFILE_OFF_CPU };

	return sbmon_profile(mon, &opts);
}

static int measure(struct sbmon *mon)
{
	return sbmon_measure_bpf(mon, NULL);
}

/* So that there is one to find. It needs no BTF, and lasts as long as we do. */
static int load_program(struct sbmon *mon)
{
	static const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
						{ .code = BPF_JMP | BPF_EXIT } };
	static union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				       .insn_cnt = sizeof(code) / sizeof(*code),
				       .prog_name = "sbmon_doctor" };

	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "GPL";
	syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	return 0;
}

static bool has_kernel_names(const struct sbmon_event *event)
{
	return kernel_has_names();
}

static bool is_supported(const struct sbmon_event *event)
{
	return event->counts->counters[0]->supported;
}

static bool is_listed(const struct sbmon_event *event)
{
	return event->prog && event->prog->type;
}

static bool has_address(const struct sbmon_event *event)
{
	return event->prog && event->prog->nr_ranges && event->prog->ranges->address;
}

#define TARGET(...) (&(const struct sbmon_target){ sizeof(struct sbmon_target), __VA_ARGS__ })
#define ALL_PROGS (SBMON_BPF_LOAD | SBMON_SCANNED)

static char program[] = "true";

static const struct trial trials[] = {
	{ .feature = "watch a command of your own",
	  .flags = SBMON_OPT_BPF_OPTIONAL,
	  .mask = SBMON_TASK_EVENTS,
	  .target = TARGET(.command = (char *const[]){ program, NULL }) },
	{ .feature = "watch BPF programs", .mask = SBMON_BPF_EVENTS },
	{ .feature = "watch all tasks", .mask = SBMON_TASK_EVENTS },
	{ .feature = "watch cgroups",
	  .mask = SBMON_CGROUP_EVENTS,
	  .target = TARGET(.cgroups = ".*") },
	{ .feature = "list loaded programs",
	  .mask = ALL_PROGS,
	  .configure = load_program,
	  .shows = is_listed,
	  .lack = "the kernel lists them only to CAP_SYS_ADMIN: run as root" },
	{ .feature = "show JIT addresses",
	  .mask = ALL_PROGS,
	  .configure = load_program,
	  .shows = has_address,
	  .lack = "run as root, with net.core.bpf_jit_enable 1 and kernel.kptr_restrict below 2" },
	{ .feature = "stat: software events", .mask = SBMON_COUNTS, .configure = count_software },
	{ .feature = "stat: hardware events",
	  .mask = SBMON_COUNTS,
	  .configure = count_hardware,
	  .shows = is_supported,
	  .lack = "the kernel offers no cycle counter: in a virtual machine, pass the PMU through" },
	{ .feature = "record --off-cpu",
	  .mask = SBMON_TIMES,
	  .target = TARGET(.command = (char *const[]){ program, NULL }),
	  .configure = profile },
	{ .feature = "name kernel functions",
	  .mask = SBMON_BEGIN,
	  .shows = has_kernel_names,
	  .lack = KERNEL_NAMES_REMEDY },
	{ .feature = "top, serve: BPF run time", .mask = SBMON_BPF_USAGE, .configure = measure },
};

struct attempt {
	const struct trial *trial;
	bool shown;
};

static int look(const struct sbmon_event *event, void *context)
{
	struct attempt *attempt = context;

	attempt->shown |= !attempt->trial->shows || attempt->trial->shows(event);
	return 0;
}

static int run_trial(struct sbmon *mon, struct attempt *attempt)
{
	const struct trial *trial = attempt->trial;
	int result = sbmon_subscribe(mon, trial->mask, look, attempt);

	if (result >= 0)
		result = sbmon_watch(mon, trial->target);
	if (result >= 0 && trial->configure)
		result = trial->configure(mon);
	return result < 0 ? result : sbmon_start(mon) ?: sbmon_stop(mon);
}

/* Returns whether it could run. What the machine merely lacks is no failure. */
static bool try(struct out *out, const struct trial *trial)
{
	struct sbmon_opts opts = { .size = sizeof(opts), .flags = trial->flags };
	struct attempt attempt = { .trial = trial };
	struct sbmon *mon;
	int error = sbmon_new(&mon, &opts) ?: run_trial(mon, &attempt);
	const char *cause = error ? sbmon_error() : attempt.shown ? NULL : trial->lack;

	out_paint(out, error ? "\033[31m" : cause ? "\033[33m" : "\033[32m");
	out_printf(out, "%-7s ", error ? "fails" : cause ? "absent" : "works");
	out_paint(out, PLAIN);
	out_printf(out, "%s\n", trial->feature);
	if (cause)
		out_printf(out, "          %s\n", text_of(cause, TEXT_CONTROLS, TEXT_KEEP_ASCII));
	out_flush(out);
	sbmon_free(mon);
	return !error;
}

static int run(int argc, char **argv)
{
	static const struct argp argp = {
		.doc = "Try each feature, and print what works here and how to mend the rest. "
		       "Replays and reports work everywhere.\v"
		       "Examples:\n"
		       "  sbmon doctor         what you can do\n"
		       "  sudo sbmon doctor    what this machine can do",
	};
	bool healthy = true;
	struct out *out;

	argp_parse(&argp, argc, argv, 0, NULL, NULL);
	out = out_open(NULL, STDOUT_FILENO, 0);
	if (!out)
		return EXIT_FAILURE;
	for (size_t i = 0; i < sizeof(trials) / sizeof(*trials); i++)
		healthy &= try(out, &trials[i]);
	return out_close(out) == -ECANCELED || !healthy ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct command doctor_command = {
	.name = "doctor",
	.summary = "tell what works here, and how to mend the rest",
	.run = run,
};
COMMAND(doctor_command);
