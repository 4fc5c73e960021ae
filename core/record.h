/* SPDX-License-Identifier: GPL-2.0-only */
/* Records as they lie in rings and files, and how to find their common fields. */
#ifndef CORE_RECORD_H
#define CORE_RECORD_H

#include <linux/perf_event.h>
#include <sbmon/event.h>

#include "sbmon_records.h"

#define RECORD_MAX_SIZE 65528

/* Types that the kernel never writes. */
enum {
	PERF_RECORD_USER_TYPE_START = 64,
	PERF_RECORD_HEADER_ATTR = 64,
	/* Every perf skips this obsolete type in silence, so it carries sbmon's records. */
	PERF_RECORD_SBMON = 65,
	PERF_RECORD_HEADER_TRACING_DATA = 66,
	PERF_RECORD_HEADER_BUILD_ID = 67,
	PERF_RECORD_FINISHED_ROUND = 68,
	PERF_RECORD_ID_INDEX = 69,
	PERF_RECORD_AUXTRACE = 71,
	PERF_RECORD_EVENT_UPDATE = 78,
	PERF_RECORD_HEADER_FEATURE = 80,
	PERF_RECORD_COMPRESSED = 81,
	PERF_RECORD_COMPRESSED2 = 83,
};

/* All events of a live run have these, so all their records end alike. */
#define LIVE_SAMPLE_TYPE \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

/* The CPU of a record that tells what a scan found. */
#define CPU_SCANNED (-1)

/* Who, when and where. In this order it ends each kernel record of a live run but samples. */
struct sample_id {
	int32_t pid, tid;
	uint64_t time;
	int32_t cpu;
	uint32_t reserved;
	uint64_t id; /* 1 + the event's index, in place of the kernel's id */
};

#define RECORD_MAGIC 0x4e4f4d53 /* "SMON" */

struct record_header {
	struct perf_event_header header;
	uint32_t magic;
	uint32_t kind;
	int32_t pid, tid;
	uint64_t time;
	int32_t cpu;
	uint32_t size; /* of the body, which follows */
};

#define RECORD_MAX_BODY (RECORD_MAX_SIZE - sizeof(struct record_header))

/* The fixed parts of the kernel's records. A name or a path follows some. */
struct body_task {
	int32_t pid, ppid, tid, ptid;
	uint64_t time;
};

struct body_comm {
	int32_t pid, tid;
	char comm[];
};

struct body_mmap {
	int32_t pid, tid;
	uint64_t address, size, offset;
};

struct body_mmap2 {
	struct body_mmap mmap;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3], build_id[20];
		};
	};
	uint32_t prot, flags;
	char path[];
};

struct body_cgroup {
	uint64_t id;
	char path[];
};

struct body_ksymbol {
	uint64_t address;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

struct body_bpf {
	uint16_t type, flags;
	uint32_t id;
	uint8_t tag[SBMON_TAG_SIZE];
};

struct body_lost {
	uint64_t id, count;
};

struct evsel;
struct evsels;

/* A decoded record. It points into the bytes that it came from. */
struct record {
	const struct perf_event_header *header;
	const struct evsel *evsel; /* NULL for an sbmon record, or a type of perf's own */
	uint32_t kind;		   /* of an sbmon record; else 0 */
	int32_t pid, tid, cpu;	   /* -1 if absent */
	uint64_t time;		   /* 0 if absent */
	bool scanned;		   /* it tells what already existed */
	const void *body;	   /* aligned to 8 bytes */
	size_t size;		   /* of the body, without the sample id */
	/* Of an off-CPU sample: its RECORD_WAKER, or NULL. */
	const struct record_header *waker;
};

/* Fails with -EBADMSG if the record is too short for its type. */
int record_decode(const struct evsels *evsels, const struct perf_event_header *header,
		  struct record *record);
int record_decode_sample(const struct record *record, struct sbmon_sample *sample);
int record_decode_mmap(const struct record *record, struct sbmon_mmap *mmap);

/* The string at @offset of the body; NULL if it does not end inside. */
const char *record_string(const struct record *record, size_t offset);

/* Sets the error for a record whose body makes no sense. Returns -EBADMSG. */
int record_malformed(const struct record *record);

#endif
