// SPDX-License-Identifier: GPL-2.0-only
/* bomb KIND: writes a small perf.data stream that asks its reader for much memory or time. */
#include <err.h>
#include <sbmon/count.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "count/records.h"
#include "perfdata/format.h"

#define BLOCK_SIZE (16 << 20)

static FILE *out;
static uint64_t now;

static void put(uint32_t type, const void *body, size_t size, const void *tail, size_t tail_size)
{
	struct perf_event_header header = { type, 0, sizeof(header) + size + tail_size };

	fwrite(&header, sizeof(header), 1, out);
	fwrite(body, 1, size, out);
	fwrite(tail, 1, tail_size, out);
}

static void put_kernel_record(uint32_t type, const void *body, size_t size)
{
	struct sample_id sample_id = { .pid = 1, .tid = 1, .time = ++now, .id = 1 };

	put(type, body, size, &sample_id, sizeof(sample_id));
}

static void put_sbmon_record(uint32_t kind, const void *body, size_t size)
{
	struct record_header record = {
		.magic = RECORD_MAGIC, .kind = kind, .time = ++now, .size = size
	};

	put(PERF_RECORD_SBMON, &record.magic, sizeof(record) - sizeof(record.header), body, size);
}

static void put_event(size_t nr_ids)
{
	static const struct perf_event_attr attr = { .size = sizeof(attr),
						     .sample_type = LIVE_SAMPLE_TYPE,
						     .sample_id_all = 1 };
	static uint64_t ids[8000], last_id;

	for (size_t i = 0; i < nr_ids; i++)
		ids[i] = ++last_id;
	put(PERF_RECORD_HEADER_ATTR, &attr, sizeof(attr), ids, nr_ids * sizeof(*ids));
}

static void events(void)
{
	for (int i = 0; i < 5000; i++)
		put_event(1);
}

static void ids(void)
{
	for (int i = 0; i < 140; i++)
		put_event(8000);
}

/* 16 GiB of samples, which have to be held for sorting as no round ends. */
static void ratio(void)
{
	static char block[BLOCK_SIZE], frame[UINT16_MAX];
	uint64_t sample[1023] = { 1, 1, 1 };
	size_t size;

	out = fmemopen(block, sizeof(block), "w");
	while (ftell(out) + 2 * sizeof(sample) < sizeof(block))
		put(PERF_RECORD_SAMPLE, sample, sizeof(sample), "", 0);
	size = ftell(out);
	fclose(out);
	size = ZSTD_compress(frame, sizeof(frame), block, size, 9);
	out = stdout;
	for (int i = 0; i < 1024; i++)
		put(PERF_RECORD_COMPRESSED, frame, size, "", 0);
}

/* The header of a zstd frame that needs 2 GiB of history. */
static void window(void)
{
	put(PERF_RECORD_COMPRESSED, "\x28\xb5\x2f\xfd\x00\xa8\x00\x00", 8, "", 0);
}

static void put_cgroup(uint64_t id, int depth)
{
	static struct {
		uint64_t id;
		char path[65000];
	} body;
	size_t length = sprintf(body.path, "/%lu", id);

	body.id = id;
	while (--depth)
		length += sprintf(body.path + length, "/a");
	put_kernel_record(PERF_RECORD_CGROUP, &body, sizeof(id) + (length + 8) / 8 * 8);
}

/* Each cgroup takes 100 MB: it has a row for each of 8,192 CPUs, with 256 events. */
static void count_cgroups(uint64_t nr_cgroups)
{
	static const struct {
		uint32_t rows, flags, nr_events, nr_pmu_events;
		char strings[16];
	} setup = { SBMON_ROW_CGROUP,
		    SBMON_COUNT_PER_CPU,
		    COUNT_MAX_EVENTS,
		    0,
		    { 0, 0, '0', '-', '8', '1', '9', '1' } };
	static const struct record_count_event event = { .source = SOURCE_TIME };

	put_sbmon_record(RECORD_BEGIN, &(uint32_t[4]){ DUMP_FORMAT_VERSION }, sizeof(uint32_t[4]));
	put_sbmon_record(RECORD_COUNT_SETUP, &setup, sizeof(setup));
	for (int i = 0; i < COUNT_MAX_EVENTS; i++)
		put_sbmon_record(RECORD_COUNT_EVENT, &event, sizeof(event));
	put_sbmon_record(RECORD_SCAN_BEGIN, "", 0);
	put_sbmon_record(RECORD_SCAN_END, &(struct record_scan_end){},
			 sizeof(struct record_scan_end));
	for (uint64_t id = 1; id <= nr_cgroups; id++)
		put_cgroup(id, 1);
}

static void rows(void)
{
	count_cgroups(100);
}

static void readings(void)
{
	struct record_count_reading reading = { .flags = READING_DELIVER };

	count_cgroups(1);
	for (int i = 0; i < 100000; i++)
		put_sbmon_record(RECORD_COUNT_READING, &reading, sizeof(reading));
}

static void nesting(void)
{
	for (uint64_t id = 1; id <= 20; id++)
		put_cgroup(id, 32000);
}

static void put_mapping(int32_t pid, uint64_t page)
{
	struct {
		struct body_mmap mmap;
		char path[8];
	} body = { { pid, pid, page << 13, 4096, 0 }, "/absent" };

	put_kernel_record(PERF_RECORD_MMAP, &body, sizeof(body));
}

/* Each child changes an address space that it shares with its parent. */
static void spaces(void)
{
	for (uint64_t page = 1; page <= 20000; page++)
		put_mapping(1, page);
	for (int32_t pid = 2; pid <= 20000; pid++) {
		put_kernel_record(PERF_RECORD_FORK, &(struct body_task){ pid, 1, pid, 1, now },
				  sizeof(struct body_task));
		put_mapping(pid, pid);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*write)(void);
	} kinds[] = { { "events", events },   { "ids", ids },	   { "ratio", ratio },
		      { "window", window },   { "rows", rows },	   { "readings", readings },
		      { "nesting", nesting }, { "spaces", spaces } };

	out = stdout;
	fputs(PERFDATA_MAGIC, out);
	fwrite(&(uint64_t){ sizeof(struct stream_header) }, sizeof(uint64_t), 1, out);
	put_event(1);
	for (size_t i = 0; argc == 2 && i < sizeof(kinds) / sizeof(*kinds); i++)
		if (!strcmp(argv[1], kinds[i].name)) {
			kinds[i].write();
			return 0;
		}
	errx(2, "name a kind");
}
