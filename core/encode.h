/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes records in the form that a dump has. @to is aligned to 8 bytes. */
#ifndef CORE_ENCODE_H
#define CORE_ENCODE_H

#include <string.h>

#include "record.h"
#include "util.h"

static inline size_t own_record_size(size_t body_size)
{
	return sizeof(struct record_header) + ALIGN8(body_size);
}

/* Returns @to. @size is at most RECORD_MAX_BODY. */
void *encode_sbmon_record(void *to, const struct sample_id *sample_id, uint32_t kind,
			  const void *body, size_t size);

static inline size_t kernel_record_size(size_t body_size, const char *name)
{
	return sizeof(struct perf_event_header) + body_size +
	       (name ? ALIGN8(strlen(name) + 1) : 0) + sizeof(struct sample_id);
}

/* Returns @to, with @body, then @name if any, then the sample id. An id of 0 is the first event. */
void *encode_kernel_record(void *to, const struct sample_id *sample_id, uint32_t type,
			   uint16_t misc, const void *body, size_t size, const char *name);

#endif
