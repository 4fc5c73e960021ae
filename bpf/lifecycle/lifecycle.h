/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_LIFECYCLE_LIFECYCLE_H
#define BPF_LIFECYCLE_LIFECYCLE_H

#include "live/producer.h"

int lifecycle_add(struct sbmon *mon);

#endif
