/* SPDX-License-Identifier: GPL-2.0-only */
/* The holders and the attachments that one survey found. */
#ifndef CORE_USAGE_TIES_H
#define CORE_USAGE_TIES_H

#include <sbmon/usage.h>

#include "record.h"

/* Each item is a public struct, with its program's id before it. */
struct tie_list {
	void **items;
	size_t count, capacity;
};

struct ties {
	struct tie_list holders, attachments;
};

int ties_add_holders(struct ties *ties, const struct record *record);
int ties_add_attachment(struct ties *ties, const struct record *record);

/* Sorts them, and drops what was found twice. */
void ties_settle(struct ties *ties);

/* Points @usage to those of its program. */
void ties_lend(const struct ties *ties, struct sbmon_prog_usage *usage);

/* Leaves @ties empty. */
void ties_release(struct ties *ties);

#endif
