// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CPU that comes online has no events, even if it had some before. libperf
 * cannot add to a mapped evlist, so a new one takes over from the old.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "live.h"

#define MAX_CPUS 8192
#define ONLINE_CPUS "/sys/devices/system/cpu/online"
#define ONLINE_UEVENT "online@/devices/system/cpu/"

static bool is_watched(const struct rings *rings, int32_t cpu)
{
	size_t ring = rings_find(rings, cpu);

	return ring < rings->cpus.count && evlist_is_running(rings->evlist, ring);
}

static size_t count_unwatched(const struct rings *rings)
{
	struct numbers online = {};
	size_t count = 0;
	char list[16384];

	read_text_at(AT_FDCWD, ONLINE_CPUS, list, sizeof(list));
	numbers_parse_cpus(&online, list);
	for (size_t i = 0; i < online.count; i++)
		count += !is_watched(rings, online.all[i]);
	numbers_release(&online);
	return count;
}

/*
 * Each ring gives its copy of a record its own time, so two copies could lie on either
 * side of an instant. Not so if we are on that CPU then: a writer is never preempted.
 */
static void split_at_an_instant(struct live *live, struct rings *old)
{
	cpu_set_t before[MAX_CPUS / CPU_SETSIZE], one[MAX_CPUS / CPU_SETSIZE];

	sched_getaffinity(0, sizeof(before), before);
	for (size_t ring = 0; ring < old->cpus.count; ring++) {
		size_t successor = rings_find(&live->rings, old->cpus.all[ring]);

		if (successor == live->rings.cpus.count || !evlist_is_running(old->evlist, ring))
			continue;
		CPU_ZERO_S(sizeof(one), one);
		CPU_SET_S(old->cpus.all[ring], sizeof(one), one);
		sched_setaffinity(0, sizeof(one), one);
		old->each[ring].until = live->rings.each[successor].from =
			live_now(live->source.mon);
	}
	sched_setaffinity(0, sizeof(before), before);
}

/* Takes the last records out of @old, which is in the place of the present rings meanwhile. */
static int empty_old_rings(struct live *live, struct rings *old)
{
	struct rings present = live->rings;
	int error;

	split_at_an_instant(live, old);
	live->rings = *old;
	error = rings_enable(old, false) ?: ingest_rings(live, live_now(live->source.mon));
	error = error ?: rings_report_losses(live, live_now(live->source.mon));
	live->rings = present;
	return error;
}

int hotplug_check(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	struct rings old = live->rings;
	size_t unwatched = old.per_task || live->ending ? 0 : count_unwatched(&old);
	int error;

	if (!unwatched)
		return 0;
	queue_count_loss(live_queue(mon), SBMON_LOSS_CPUS, unwatched);
	live_rescan(mon);

	live->rings = (struct rings){};
	live->pace = (struct pace){};
	error = rings_open(live) ?: rings_poll(live, true) ?: rings_enable(&live->rings, true);
	if (error) {
		rings_close(&live->rings);
		live->rings = old;
		return error;
	}
	error = producers_poll(live, POLL_CPUS, NULL) ?: empty_old_rings(live, &old);
	rings_close(&old);
	queue_wake(&live->queue);
	return error;
}

static void on_uevent(evutil_socket_t fd, short what, void *context)
{
	struct live *live = context;
	char start[sizeof(ONLINE_UEVENT) - 1];
	ssize_t size = recv(fd, start, sizeof(start), 0);
	bool overflowed = size < 0 && errno == ENOBUFS;

	if (overflowed || (size == sizeof(start) && !memcmp(start, ONLINE_UEVENT, size)))
		handle_fail(live->source.mon, hotplug_check(live));
}

/* This only shortens the gap. A container gets no uevents, and a resume sends none. */
int hotplug_listen(struct live *live)
{
	struct sockaddr_nl kernel = { .nl_family = AF_NETLINK, .nl_groups = 1 };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && !bind(fd, (struct sockaddr *)&kernel, sizeof(kernel)))
		live->hotplug = event_new(live->source.mon->base, fd, EV_READ | EV_PERSIST,
					  on_uevent, live);
	if (live->hotplug)
		return event_add(live->hotplug, NULL) ? fail_no_memory() : 0;
	close_fd(&fd);
	return 0;
}

void hotplug_release(struct live *live)
{
	int fd = live->hotplug ? event_get_fd(live->hotplug) : -1;

	free_event(&live->hotplug);
	close_fd(&fd);
}
