/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_PROGS_PROGS_H
#define BPF_PROGS_PROGS_H

#include "live/producer.h"

int progs_add(struct sbmon *mon);

#endif
