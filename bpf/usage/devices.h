/* SPDX-License-Identifier: GPL-2.0-only */
/* Programs that "ip" and "tc" put on the network devices of our namespace. */
#ifndef BPF_USAGE_DEVICES_H
#define BPF_USAGE_DEVICES_H

#include <stdbool.h>
#include <stdint.h>

typedef void (*attachment_visitor)(void *context, uint32_t id, const char *kind,
				   const char *target);

/* Each device has to be asked for its filters, so that is done only @with_tc. */
int devices_list_programs(bool with_tc, attachment_visitor visit, void *context);

#endif
