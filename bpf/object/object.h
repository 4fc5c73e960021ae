/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All BPF programs are linked into one object, because most of a load's time
 * goes to reading the kernel's types, once for each object. Only the programs
 * and maps that a feature asks for are loaded.
 */
#ifndef BPF_OBJECT_OBJECT_H
#define BPF_OBJECT_OBJECT_H

#include "live/feature.h"
#include "mute.h"
#include "sbmon.skel.h"

int object_add(struct sbmon *mon);

/*
 * For prepare. Chooses the programs and maps whose names start with @prefix,
 * and returns the skeleton, in which to set constants and sizes. From then on
 * libbpf_num_possible_cpus() cannot fail.
 */
int object_use(struct sbmon *mon, const char *prefix, struct sbmon_bpf **skeleton);

/* From load on. Only the first call has work to do. */
int object_load(struct sbmon *mon);

/*
 * For start. Loads the object if need be, and attaches the
 * chosen tp_btf programs whose names start with @prefix, until the run ends.
 */
int object_attach(struct sbmon *mon, const char *prefix);

/* Runs a loaded iterator program once, and hands @visit each @item_size bytes that it writes. */
int object_iterate(const struct bpf_program *program, size_t item_size,
		   int (*visit)(const void *item, void *context), void *context);

/* Whether the object, or libbpf on its behalf, loaded this program. @load may be NULL. */
bool object_owns(struct sbmon *mon, uint32_t id, const struct record *load);

#endif
