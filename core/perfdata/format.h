/* SPDX-License-Identifier: GPL-2.0-only */
/* The frame of a perf.data file. Its records are in record.h. */
#ifndef CORE_PERFDATA_FORMAT_H
#define CORE_PERFDATA_FORMAT_H

#include "record.h"

#define PERFDATA_MAGIC "PERFILE2"

struct section {
	uint64_t offset, size;
};

/* A stream has only this, and describes its events in records. */
struct stream_header {
	char magic[8];
	uint64_t size;
};

/* After the data comes a section for each feature bit, and then their contents. */
struct file_header {
	struct stream_header start;
	uint64_t attr_size; /* of an attr, and the section of its ids after it */
	struct section attrs, data, unused;
	uint64_t features[4];
};

enum feature_bit {
	FEATURE_BUILD_ID = 2,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_BPF_PROG_INFO = 25,
	FEATURE_BPF_BTF = 26,
	FEATURE_COMPRESSED = 27,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_BITS_USED = 32,
};

struct feature_clock {
	uint32_t version, clock;
	uint64_t wall_ns, clock_ns; /* one instant on both */
};

#define EVENT_UPDATE_NAME 2

struct body_event_update {
	uint64_t type, id;
	char name[];
};

#endif
