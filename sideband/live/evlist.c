// SPDX-License-Identifier: GPL-2.0-only
/* The one file that sees libperf's private headers: its public ones give no descriptors. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>

#include <internal/evlist.h>
#include <internal/evsel.h>
#include <internal/mmap.h>
#include <internal/xyarray.h>

#include "evlist.h"

struct opened {
	struct perf_evsel *evsel;
	struct {
		uint64_t id, lost;
	} * on; /* each ring */
};

struct evlist {
	struct perf_evlist *perf;
	struct perf_cpu_map *cpus;
	struct perf_thread_map *threads;
	struct opened *events;
	size_t nr_events;
};

static int print_nothing(enum libperf_print_level level, const char *format, va_list arguments)
{
	return 0;
}

/* This copy of libperf is ours alone, so its globals are too. */
static void init_libperf(void)
{
	libperf_init(print_nothing);
}

struct evlist *evlist_new(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct evlist *evlist = calloc(1, sizeof(*evlist));

	if (!evlist)
		return NULL;
	pthread_once(&once, init_libperf);
	evlist->perf = perf_evlist__new();
	evlist->cpus = perf_cpu_map__new_online_cpus();
	evlist->threads = perf_thread_map__new_dummy();
	if (!evlist->perf || !evlist->cpus || !evlist->threads) {
		evlist_free(evlist);
		return NULL;
	}
	perf_evlist__set_maps(evlist->perf, evlist->cpus, evlist->threads);
	return evlist;
}

void evlist_free(struct evlist *evlist)
{
	if (!evlist)
		return;
	if (evlist->perf) {
		perf_evlist__munmap(evlist->perf);
		perf_evlist__close(evlist->perf);
	}
	for (size_t i = 0; i < evlist->nr_events; i++) {
		/* Deleting an evsel does not drop these. */
		perf_cpu_map__put(evlist->events[i].evsel->cpus);
		perf_thread_map__put(evlist->events[i].evsel->threads);
		free(evlist->events[i].on);
	}
	perf_evlist__delete(evlist->perf);
	perf_cpu_map__put(evlist->cpus);
	perf_thread_map__put(evlist->threads);
	free(evlist->events);
	free(evlist);
}

size_t evlist_rings(const struct evlist *evlist)
{
	return perf_cpu_map__nr(evlist->cpus);
}

int32_t evlist_cpu(const struct evlist *evlist, size_t ring)
{
	return perf_cpu_map__cpu(evlist->cpus, (int)ring).cpu;
}

static int *fd_slot(const struct evlist *evlist, size_t event, size_t ring)
{
	return xyarray__entry(evlist->events[event].evsel->fd, ring, 0);
}

int evlist_fd(const struct evlist *evlist, size_t event, size_t ring)
{
	return *fd_slot(evlist, event, ring);
}

/* perf_evsel__open() cannot ask for close-on-exec, and another thread may fork at any time. */
static int open_on_each_cpu(struct evlist *evlist, size_t event, int pid)
{
	struct opened *opened = &evlist->events[event];
	size_t rings = evlist_rings(evlist);

	opened->on = calloc(rings, sizeof(*opened->on));
	if (!opened->on || perf_evsel__alloc_fd(opened->evsel, (int)rings, 1))
		return -ENOMEM;
	for (size_t ring = 0; ring < rings; ring++) {
		int fd = (int)syscall(SYS_perf_event_open, &opened->evsel->attr, pid,
				      evlist_cpu(evlist, ring), -1, PERF_FLAG_FD_CLOEXEC);

		*fd_slot(evlist, event, ring) = fd;
		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &opened->on[ring].id))
			return -errno;
	}
	return 0;
}

int evlist_open_event(struct evlist *evlist, const void *attr, size_t attr_size, int pid)
{
	struct opened *events =
		reallocarray(evlist->events, evlist->nr_events + 1, sizeof(*events));
	struct perf_event_attr ours = {};
	struct perf_evsel *evsel;

	if (!events)
		return -ENOMEM;
	evlist->events = events;

	/* libperf's attr may be of another size than the system's. */
	memcpy(&ours, attr, attr_size < sizeof(ours) ? attr_size : sizeof(ours));
	ours.size = sizeof(ours);
	ours.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST;
	evsel = perf_evsel__new(&ours);
	if (!evsel)
		return -ENOMEM;
	perf_evlist__add(evlist->perf, evsel);
	events[evlist->nr_events] = (struct opened){ .evsel = evsel };
	return open_on_each_cpu(evlist, evlist->nr_events++, pid);
}

int evlist_map(struct evlist *evlist, unsigned int pages)
{
	errno = ENOMEM;
	return perf_evlist__mmap(evlist->perf, (int)pages) ? -errno : 0;
}

int evlist_enable(struct evlist *evlist, bool on)
{
	for (size_t i = 0; i < evlist->nr_events; i++)
		if (on ? perf_evsel__enable(evlist->events[evlist->nr_events - 1 - i].evsel) :
			 perf_evsel__disable(evlist->events[i].evsel))
			return -errno;
	return 0;
}

size_t evlist_find_event(const struct evlist *evlist, size_t ring, uint64_t id)
{
	size_t event = evlist->nr_events - 1;

	while (event && evlist->events[event].on[ring].id != id)
		event--;
	return event;
}

int evlist_lost(struct evlist *evlist, size_t ring, uint64_t *lost)
{
	*lost = 0;
	for (size_t event = 0; event < evlist->nr_events; event++) {
		struct opened *opened = &evlist->events[event];
		struct perf_counts_values counts;
		int error;

		/* A pinned event that got no counter reads as empty. libperf then returns -errno.
		 */
		errno = 0;
		error = perf_evsel__read(opened->evsel, (int)ring, 0, &counts);
		if (error)
			return error;
		if (counts.lost > opened->on[ring].lost)
			opened->on[ring].lost = counts.lost;
		*lost += opened->on[ring].lost;
	}
	return 0;
}

bool evlist_is_running(struct evlist *evlist, size_t ring)
{
	struct perf_counts_values first, later;

	if (perf_evsel__read(evlist->events->evsel, (int)ring, 0, &first))
		return false;
	/* A second look nearly always does, but the kernel's clock may be a coarse one. */
	for (int tries = 0; tries < 16; tries++) {
		if (!perf_evsel__read(evlist->events->evsel, (int)ring, 0, &later) &&
		    later.ena != first.ena)
			return true;
		usleep(1000);
	}
	return false;
}

size_t evlist_drain(struct evlist *evlist, size_t ring,
		    void (*take)(const struct perf_event_header *header, size_t ring,
				 void *context),
		    void *context)
{
	struct perf_mmap *map = &evlist->perf->mmap[ring];
	uint64_t tail = map->prev, head = perf_mmap__read_head(map);
	union perf_event *event;

	if (head == tail || perf_mmap__read_init(map))
		return 0;
	/* libperf would follow the head for ever. Its read_done() drops records in old versions. */
	while (map->prev < head && (event = perf_mmap__read_event(map)))
		take(&event->header, ring, context);
	perf_mmap__consume(map);
	return perf_mmap__read_head(map) - tail;
}
