/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_PROGRAMS_PROGRAMS_H
#define BPF_PROGRAMS_PROGRAMS_H

#include "live/feature.h"

int programs_add(struct sbmon *mon);

#endif
