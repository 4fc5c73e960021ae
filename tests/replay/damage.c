// SPDX-License-Identifier: GPL-2.0-only
/* Cuts and damages recordings at many places. The places are the same in each run. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dispatch.h"
#include "perfdata/format.h"
#include "support/dumps.h"
#include "support/monitor.h"

#define EVERYTHING (EVENT_KINDS | EVENT_FLAGS)
#define ROUNDS 150

struct copy {
	const char *path;
	char *bytes;
	size_t size;
	int fd;
};

static void close_copy(void *copy)
{
	close(((struct copy *)copy)->fd);
}

static struct copy *copy_of(const char *original)
{
	struct copy *copy = allocate(sizeof(*copy));
	struct stat info;

	assert_sys(stat(original, &info));
	*copy = (struct copy){ .bytes = read_file(original),
			       .size = info.st_size,
			       .fd = assert_sys(memfd_create("copy", MFD_CLOEXEC)) };
	defer(close_copy, copy);
	copy->path = format("/proc/self/fd/%d", copy->fd);
	assert_int_equal(write(copy->fd, copy->bytes, copy->size), copy->size);
	return copy;
}

/* Reads each name, so that a sanitizer sees one that lacks its end. */
static int touch(const struct sbmon_event *event, void *context)
{
	size_t *sum = context;

	*sum += event->task ? strlen(event->task->comm) : 0;
	*sum += event->prog ? strlen(event->prog->name) : 0;
	*sum += event->cgroup ? strlen(event->cgroup->path) : 0;
	*sum += event->kind == SBMON_MMAP ? strlen(event->mmap->path) : 0;
	*sum += event->kind == SBMON_EXEC && event->exec->path ? strlen(event->exec->path) : 0;
	return 0;
}

static int replay(const struct copy *copy, struct sbmon_stats *stats)
{
	struct sbmon *mon;
	size_t sum = 0;
	int error;

	assert_ok(sbmon_new(&mon, OPTS(.input = copy->path)));
	assert_ok(sbmon_subscribe(mon, EVERYTHING, touch, &sum));
	error = sbmon_start(mon) ?: sbmon_wait(mon);
	*stats = (struct sbmon_stats){ .size = sizeof(*stats) };
	sbmon_get_stats(mon, stats);
	sbmon_free(mon);
	return error;
}

static uint64_t total(const struct sbmon_stats *stats)
{
	uint64_t sum = stats->unknown;

	for (size_t type = 0; type < SBMON_RECORD_TYPES; type++)
		sum += stats->records[type];
	return sum;
}

/* Counts the records that end by @cut, and leaves the end of the last of them there. */
static size_t whole_records(const struct copy *copy, size_t *cut)
{
	size_t at = ((struct file_header *)copy->bytes)->data.offset, count = 0;

	for (uint16_t size; memcpy(&size, copy->bytes + at + 6, 2), at + size <= *cut; count++)
		at += size;
	*cut = at;
	return count;
}

static void check_cuts(const char *path)
{
	struct copy *copy = copy_of(path);
	const struct section *data = &((struct file_header *)copy->bytes)->data;
	struct sbmon_stats stats;

	/* An odd step meets each position within a record. */
	for (long cut = (long)copy->size - 1; cut >= 0;
	     cut -= cut < 400 ? 3 : cut / ROUNDS * 2 + 7) {
		size_t end = cut;
		int error;

		assert_sys(ftruncate(copy->fd, cut));
		error = replay(copy, &stats);
		if (end < data->offset) {
			assert_int_equal(error, -EBADMSG);
			continue;
		}
		assert_ok(error);
		if (end >= data->offset + data->size)
			continue;
		assert_int_equal(total(&stats), whole_records(copy, &end));
		assert_int_equal(stats.cut_at, end);
	}
}

static void a_cut_file_gives_exactly_its_whole_records(void **state)
{
	check_cuts(*paths_of(CAPTURED("machine")));
	check_cuts(*paths_of(CAPTURED("perf")));
}

static void check_damage(const char *path, unsigned int rounds)
{
	static const uint64_t values[] = {
		0, 1, 7, 0x80, 0xffff, INT32_MAX, INT64_MAX, UINT64_MAX
	};
	unsigned short seed[3] = { 1, 2, 3 };
	struct copy *copy = copy_of(path);
	struct sbmon_stats stats;

	assert_ok(replay(copy, &stats));
	for (unsigned int round = 0; round < rounds; round++) {
		/* Every other one goes to the header and the first records, which steer the rest.
		 */
		size_t range = round % 2 && copy->size > 1024 ? 1024 : copy->size - 8;
		size_t size = 1U << nrand48(seed) % 4, at = nrand48(seed) % range & -size;
		int error;

		assert_sys(pwrite(copy->fd, &values[nrand48(seed) % 8], size, (off_t)at));
		error = replay(copy, &stats);
		if (error && error != -ENOTSUP && !strstr(sbmon_error(), "offset"))
			fail_msg("%s, damaged at %zu, fails without an offset: %s", path, at,
				 sbmon_error());
		assert_sys(pwrite(copy->fd, copy->bytes + at, size, (off_t)at));
	}
}

static void a_damaged_file_is_read_or_refused_with_an_offset(void **state)
{
	const char *public = getenv("SBMON_PERF_DATA");

	for (char **path = paths_of(CAPTURED("*")); *path; path++)
		check_damage(*path, ROUNDS);
	for (char **path = public ? paths_of(format("%s/*data*", public)) : NULL; path && *path;
	     path++)
		check_damage(*path, ROUNDS / 3);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_cut_file_gives_exactly_its_whole_records),
		TEST(a_damaged_file_is_read_or_refused_with_an_offset),
	};

	return RUN_TESTS(tests, argc, argv);
}
