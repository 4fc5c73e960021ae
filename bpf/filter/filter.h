/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FILTER_FILTER_H
#define BPF_FILTER_FILTER_H

#include "live/producer.h"

/* It loads whenever the target is not everything. */
int filter_add(struct sbmon *mon);

#endif
