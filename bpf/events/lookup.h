/* SPDX-License-Identifier: GPL-2.0-only */
/* The places where a name is looked up, for the files that make up the parser. */
#ifndef BPF_EVENTS_LOOKUP_H
#define BPF_EVENTS_LOOKUP_H

#include "events.h"

#define EVENT_MODIFIERS "ukhGHIDepPb"

/* A look-up fills in its event and returns 0, or returns this, or fails. */
#define NOT_FOUND 1

typedef void (*name_visitor)(const char *name, void *context);

/* generic.c: perf's own names, raw codes and tracepoints. */
int generic_find(struct named_event *event, const char *name);
int tracepoint_find(struct named_event *event, const char *name);
void generic_list(name_visitor visit, void *context);

/* sysfs.c: "pmu/terms/", and the events that PMUs name. */
int sysfs_encode(struct named_event *event, const char *devices, const char *pmu,
		 const char *terms);
int sysfs_apply_terms(struct named_event *event, const char *devices, const char *pmu,
		      const char *terms);
int sysfs_find(struct named_event *event, const char *devices, const char *name);

/* sysfs_list.c */
void sysfs_list(const char *devices, name_visitor visit, void *context);

/* vendor.c: the names in this processor's manual. */
#define VENDOR_LIBRARY "libpfm.so.4"
bool vendor_has_names(void);
int vendor_find(struct named_event *event, const char *name);
void vendor_list(name_visitor visit, void *context);

/* suggest.c: fails with the known names that are nearest to @name. */
int fail_unknown_event(const char *devices, const char *name);

#endif
