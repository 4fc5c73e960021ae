// SPDX-License-Identifier: GPL-2.0-only
/*
 * BPF cannot queue an irq_work on older kernels, but a write to a perf event does,
 * to wake its readers. These events have none. Queued during a context switch,
 * the irq_work runs just after it, in the thread that was switched to.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "profiler.h"
#include "util.h"

static size_t ring_size(void)
{
	return 2 * (size_t)getpagesize();
}

static int add_event(struct irq_events *events, int map, int32_t cpu)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_BPF_OUTPUT,
					.sample_period = 1,
					.wakeup_events = 1 };
	struct irq_event *event = &events->all[events->count];

	event->fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	/* The CPU may have gone offline again. */
	if (event->fd < 0)
		return errno == ENODEV ? 0 :
					 fail(-errno, "cannot open an event on CPU %d: %m", cpu);
	events->count++;
	/* The kernel overwrites a ring that is read-only, so it never fills. */
	event->pages = mmap(NULL, ring_size(), PROT_READ, MAP_SHARED, event->fd, 0);
	if (event->pages == MAP_FAILED || bpf_map_update_elem(map, &cpu, &event->fd, BPF_ANY))
		return fail(-errno, "cannot map an event on CPU %d: %m: raise ulimit -l", cpu);
	return 0;
}

int irq_events_open(struct irq_events *events, const struct numbers *cpus, int map)
{
	struct irq_events old = *events;
	int error;

	*events = (struct irq_events){ .all = calloc(cpus->count, sizeof(*events->all)) };
	error = events->all ? 0 : fail_no_memory();
	for (size_t i = 0; !error && i < cpus->count; i++)
		error = add_event(events, map, cpus->all[i]);
	irq_events_close(&old);
	return error;
}

void irq_events_close(struct irq_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		if (events->all[i].pages != MAP_FAILED)
			munmap(events->all[i].pages, ring_size());
		close(events->all[i].fd);
	}
	free(events->all);
}
