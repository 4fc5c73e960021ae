// SPDX-License-Identifier: GPL-2.0-only
/*
 * A bell is an event that nobody reads or polls. A write to it makes the CPU
 * send itself an interrupt, to wake the readers. Rung during a context switch,
 * that interrupt arrives just after it, in the thread that was switched to.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profiler.h"
#include "util.h"

static size_t bell_size(void)
{
	return 2 * (size_t)getpagesize();
}

static int add_bell(struct bells *bells, int map, int32_t cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_BPF_OUTPUT,
					.sample_period = 1,
					.wakeup_events = 1 };
	struct bell *bell = &bells->all[bells->count];

	bell->fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	/* The CPU may have gone offline again. */
	if (bell->fd < 0)
		return errno == ENODEV ? 0 :
					 fail(-errno, "cannot open an event on CPU %d: %m", cpu);
	bells->count++;
	/* The kernel overwrites a ring that is read-only, so it never fills. */
	bell->pages = mmap(NULL, bell_size(), PROT_READ, MAP_SHARED, bell->fd, 0);
	if (bell->pages == MAP_FAILED || bpf_map_update_elem(map, &cpu, &bell->fd, BPF_ANY))
		return fail(-errno, "cannot map an event on CPU %d: %m: raise ulimit -l", cpu);
	return 0;
}

int bells_open(struct profiler *profiler)
{
	int map = bpf_map__fd(profiler->skeleton->maps.sbmon_offcpu_irq_events);
	const struct numbers *cpus = live_cpus(profiler->mon);
	struct bells old = profiler->bells;
	int error;

	profiler->bells = (struct bells){ .all = calloc(cpus->count, sizeof(struct bell)) };
	error = profiler->bells.all ? 0 : fail_no_memory();
	for (size_t i = 0; !error && i < cpus->count; i++)
		error = add_bell(&profiler->bells, map, cpus->all[i]);
	bells_close(&old);
	return error;
}

void bells_close(struct bells *bells)
{
	for (size_t i = 0; i < bells->count; i++) {
		if (bells->all[i].pages != MAP_FAILED)
			munmap(bells->all[i].pages, bell_size());
		close(bells->all[i].fd);
	}
	free(bells->all);
}
