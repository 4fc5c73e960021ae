// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "util.h"

/* Less is the noise of reading two clocks. */
#define STEP_NS ((int64_t)NSEC_PER_MSEC)

int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * (int64_t)NSEC_PER_SEC + now.tv_nsec;
}

static int64_t namespace_offset(const char *offsets, const char *clock)
{
	char *rest = strstr(offsets, clock);
	int64_t seconds = rest ? strtoll(rest + strlen(clock), &rest, 10) : 0;

	return rest ? seconds * (int64_t)NSEC_PER_SEC + strtoll(rest, NULL, 10) : 0;
}

void clocks_init(struct clocks *clocks, int proc_fd)
{
	char offsets[128];

	read_text_at(proc_fd, "self/timens_offsets", offsets, sizeof(offsets));
	clocks->monotonic_shift = namespace_offset(offsets, "monotonic");
	clocks->boot_shift = namespace_offset(offsets, "boottime");
}

uint64_t clocks_now(const struct clocks *clocks)
{
	return read_clock(CLOCK_MONOTONIC) - clocks->monotonic_shift;
}

int64_t clocks_boot_offset(const struct clocks *clocks)
{
	int64_t boot = read_clock(CLOCK_BOOTTIME) - clocks->boot_shift;

	return boot - (int64_t)clocks_now(clocks);
}

uint64_t clocks_from_boot(const struct clocks *clocks, uint64_t boot_time)
{
	/* In this order, a delay between the two readings makes the result early. */
	uint64_t now = clocks_now(clocks);
	uint64_t age = read_clock(CLOCK_BOOTTIME) - boot_time;

	return age < now ? now - age : 0;
}

bool clocks_update_wall(const struct clocks *clocks, struct record_clock *wall)
{
	struct record_clock present = {};
	int64_t before, real;
	struct tm local;
	time_t seconds;

	/* Again if the thread was preempted in between. */
	do {
		before = (int64_t)clocks_now(clocks);
		real = read_clock(CLOCK_REALTIME);
	} while ((int64_t)clocks_now(clocks) - before > STEP_NS / 4);

	seconds = real / (int64_t)NSEC_PER_SEC;
	present.wall_offset_ns = real - before;
	present.utc_offset = localtime_r(&seconds, &local) ? (int32_t)local.tm_gmtoff : 0;
	if (present.utc_offset == wall->utc_offset &&
	    llabs(present.wall_offset_ns - wall->wall_offset_ns) < STEP_NS)
		return false;
	*wall = present;
	return true;
}
