// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pmu.h"
#include "util.h"

struct perf_event_attr pmu_attr(const struct named_event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.sample_period = attr.freq = attr.precise_ip = 0;
	return attr;
}

/* The verifier refuses this program in any case: for its arguments, if it knows the helper. */
bool pmu_can_read_value(void)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_perf_event_read_value },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", code, ARRAY_SIZE(code),
			     NULL) != -EINVAL;
}

/* These say nothing about the event. */
static bool is_fatal(int error)
{
	return error == -EACCES || error == -EPERM || error == -EMFILE || error == -ENFILE ||
	       error == -ENOMEM;
}

static int explain(int error, const struct named_event *event)
{
	if (error == -EACCES || error == -EPERM)
		return fail(
			error,
			"no permission to count '%s' on every CPU: run as root, or with CAP_BPF and CAP_PERFMON and kernel.perf_event_paranoid below 3",
			event->name);
	return fail(error, "cannot count '%s': %m", event->name);
}

/* A leader starts switched off, so that all its members begin together. */
static int open_event(const struct named_event *event, int cpu, int leader)
{
	struct perf_event_attr attr = pmu_attr(event);
	int fd;

	attr.disabled = leader < 0;
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int hold(int *map, int cpu, int fd)
{
	/* The events must outlive this process's descriptor, for the runs that share them. */
	LIBBPF_OPTS(bpf_map_create_opts, opts, .map_flags = BPF_F_PRESERVE_ELEMS);

	if (*map < 0)
		*map = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "sbmon_pmu", sizeof(int),
				      sizeof(int), libbpf_num_possible_cpus(), &opts);
	return *map < 0 || bpf_map_update_elem(*map, &cpu, &fd, BPF_ANY) ? -errno : 0;
}

static int open_on_cpu(struct pmu_group *group, int cpu, bool *refused)
{
	int leader = -1, error = 0;

	for (size_t i = 0; !error && i < group->count; i++) {
		const struct named_event *event = group->events[i];
		int fd;

		if (refused[i] || (event->cpus.count && !numbers_has(&event->cpus, cpu)))
			continue;
		fd = open_event(event, cpu, leader);
		if (fd < 0 && !is_fatal(fd)) {
			/* Unless the CPU is offline: a count from only some would mislead. */
			refused[i] = fd != -ENODEV;
			continue;
		}
		error = fd < 0 ? fd : hold(&group->maps[i], cpu, fd);
		if (error)
			explain(error, event);
		if (leader < 0)
			leader = fd;
		else
			close_fd(&fd);
	}
	if (!error && leader >= 0 && ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		error = explain(-errno, group->events[0]);
	close_fd(&leader);
	return error;
}

int pmu_open(struct pmu_group *group)
{
	bool refused[COUNT_MAX_PMU_EVENTS] = {};
	int nr_cpus = libbpf_num_possible_cpus(), error = 0;

	for (size_t i = 0; i < group->count; i++)
		group->maps[i] = -1;
	for (int cpu = 0; !error && cpu < nr_cpus; cpu++)
		error = open_on_cpu(group, cpu, refused);
	for (size_t i = 0; i < group->count; i++)
		if (error || refused[i])
			close_fd(&group->maps[i]);
	return error;
}

int pmu_reopen(struct pmu_group *group, int cpu)
{
	bool refused[COUNT_MAX_PMU_EVENTS] = {};

	return open_on_cpu(group, cpu, refused);
}

void pmu_close(struct pmu_group *group)
{
	for (size_t i = 0; i < group->count; i++)
		close_fd(&group->maps[i]);
}
