/* SPDX-License-Identifier: GPL-2.0-only */
/* The holders and the attachments that one descriptor scan found. */
#ifndef CORE_USAGE_REFERENCES_H
#define CORE_USAGE_REFERENCES_H

#include <sbmon/usage.h>

#include "record.h"

/* Each item is a public struct, with its program's id before it. */
struct reference_list {
	void **items;
	size_t count, capacity;
};

struct references {
	struct reference_list holders, attachments;
};

int references_add_holders(struct references *references, const struct record *record);
int references_add_attachment(struct references *references, const struct record *record);

/* Sorts them, and drops what was found twice. */
void references_sort(struct references *references);

/* Points @usage to those of its program. */
void references_fill(const struct references *references, struct sbmon_prog_usage *usage);

/* Leaves @references empty. */
void references_release(struct references *references);

#endif
