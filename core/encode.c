// SPDX-License-Identifier: GPL-2.0-only
#include "encode.h"

static void *put_padded(void *to, const void *from, size_t size)
{
	if (size % 8)
		memset((char *)to + ALIGN8(size) - 8, 0, 8);
	if (size)
		memcpy(to, from, size);
	return (char *)to + ALIGN8(size);
}

void *encode_sbmon_record(void *to, const struct sample_id *sample_id, uint32_t kind,
			  const void *body, size_t size)
{
	struct record_header *record = to;

	*record = (struct record_header){ .header = { PERF_RECORD_SBMON, 0, own_record_size(size) },
					  .magic = RECORD_MAGIC,
					  .kind = kind,
					  .pid = sample_id->pid,
					  .tid = sample_id->tid,
					  .time = sample_id->time,
					  .cpu = sample_id->cpu,
					  .size = size };
	put_padded(record + 1, body, size);
	return to;
}

void *encode_kernel_record(void *to, const struct sample_id *sample_id, uint32_t type,
			   uint16_t misc, const void *body, size_t size, const char *name)
{
	struct perf_event_header *header = to;
	struct sample_id *end =
		put_padded(mempcpy(header + 1, body, size), name, name ? strlen(name) + 1 : 0);

	*end = *sample_id;
	end->id = sample_id->id ?: 1;
	*header = (struct perf_event_header){ type, misc, (char *)(end + 1) - (char *)to };
	return to;
}
