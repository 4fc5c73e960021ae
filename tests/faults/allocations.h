/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocations fail on demand, in the programs that build.mk links with allocations.c. */
#ifndef TESTS_FAULTS_ALLOCATIONS_H
#define TESTS_FAULTS_ALLOCATIONS_H

#include <stdatomic.h>

/* The allocation that brings the countdown to 0 fails, and then it starts again from the period. */
extern atomic_long countdown, period, failures;

#endif
