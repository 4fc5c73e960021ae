/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_USAGE_USAGE_H
#define CORE_USAGE_USAGE_H

#include "state.h"

/* Adds the consumer that turns the readings of BPF programs into SBMON_BPF_USAGE. */
int usage_register(struct state *state);

#endif
