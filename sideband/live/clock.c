// SPDX-License-Identifier: GPL-2.0-only
/* Records bear the kernel's monotonic time. These tie it to the wall clock, for replays too. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "live.h"

/* Less is the noise of reading two clocks. */
#define STEP_NS ((int64_t)NSEC_PER_MSEC)

static int64_t read_clock(clockid_t clock)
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

/* A time namespace shifts our clocks, but not the times in the kernel's records. */
void clock_init(struct live *live)
{
	char offsets[128];

	read_text_at(live->proc_fd, "self/timens_offsets", offsets, sizeof(offsets));
	live->monotonic_shift = namespace_offset(offsets, "monotonic");
	live->boot_shift = namespace_offset(offsets, "boottime");
}

uint64_t live_now(const struct sbmon *mon)
{
	return read_clock(CLOCK_MONOTONIC) - live_of(mon)->monotonic_shift;
}

uint64_t live_boot_now(const struct sbmon *mon)
{
	return read_clock(CLOCK_BOOTTIME) - live_of(mon)->boot_shift;
}

uint64_t clock_from_boot(const struct live *live, uint64_t boot_time)
{
	/* In this order, a delay between the two readings makes the result early. */
	int64_t now = (int64_t)live_now(live->source.mon);
	uint64_t age = read_clock(CLOCK_BOOTTIME) - boot_time;

	return age < (uint64_t)now ? now - age : 0;
}

void clock_note_changes(struct live *live, uint64_t time)
{
	struct sbmon *mon = live->source.mon;
	struct sample_id sample_id = { .time = time, .cpu = -1 };
	struct record_clock clock = {};
	int64_t before, wall;
	struct tm local;
	time_t seconds;

	/* Again if the thread was preempted in between. */
	do {
		before = (int64_t)live_now(mon);
		wall = read_clock(CLOCK_REALTIME);
	} while ((int64_t)live_now(mon) - before > STEP_NS / 4);

	seconds = wall / (int64_t)NSEC_PER_SEC;
	clock.wall_offset_ns = wall - before;
	clock.utc_offset = localtime_r(&seconds, &local) ? (int32_t)local.tm_gmtoff : 0;
	if (clock.utc_offset == live->clock.utc_offset &&
	    llabs(clock.wall_offset_ns - live->clock.wall_offset_ns) < STEP_NS)
		return;
	live->clock = clock;
	live_note(mon, &sample_id, RECORD_CLOCK, &clock, sizeof(clock));
}
