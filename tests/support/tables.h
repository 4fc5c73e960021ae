/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares a handle's tables with the kernel's. */
#ifndef TESTS_SUPPORT_TABLES_H
#define TESTS_SUPPORT_TABLES_H

#include <sys/types.h>

#include "monitor.h"

/* After the run. */
size_t progs_in_table(struct sbmon *mon, const char *name);
size_t threads_in_table(struct sbmon *mon, pid_t pid);

/*
 * Stops the run once the kernel's programs of this name have stopped changing,
 * and fails unless the table has exactly those. Returns their number.
 */
size_t stop_when_progs_are_steady(struct monitor *monitor, const char *name);

/* Whether this process has a descriptor of that program. */
bool holds_prog(uint32_t id);

/* The bytes that malloc() has handed out, also under a sanitizer. */
size_t heap_in_use(void);

#endif
