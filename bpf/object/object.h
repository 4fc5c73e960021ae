/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All BPF programs are linked into one object, because most of a load's time
 * goes to reading the kernel's types, once for each object. Only the programs
 * and maps that a producer asks for are loaded.
 */
#ifndef BPF_OBJECT_OBJECT_H
#define BPF_OBJECT_OBJECT_H

#include "iterator.h"
#include "live/producer.h"
#include "mute.h"
#include "sbmon.skel.h"

int object_add(struct sbmon *mon);

/*
 * For plan. Chooses the programs and maps whose names start with @prefix,
 * and returns the skeleton, in which to set constants and sizes. From then on
 * libbpf_num_possible_cpus() cannot fail.
 */
int object_use(struct sbmon *mon, const char *prefix, struct sbmon_bpf **skeleton);

/* For start. Attaches the chosen tp_btf programs whose names start with @prefix, until the end. */
int object_attach(struct sbmon *mon, const char *prefix);

/* Adds the ids of the loaded programs to @ids. */
int object_list_ids(const struct sbmon *mon, struct numbers *ids);

/* Whether the object, or libbpf on its behalf, loaded this program. @load may be NULL. */
bool object_owns(const struct sbmon *mon, uint32_t id, const struct record *load);

#endif
