/* SPDX-License-Identifier: GPL-2.0-only */
/* The cgroup hierarchy that has the perf_event controller: v2, unless it is mounted on v1. */
#ifndef SIDEBAND_LIVE_HIERARCHY_H
#define SIDEBAND_LIVE_HIERARCHY_H

#include <stdbool.h>
#include <stdint.h>

struct hierarchy {
	uint32_t id; /* as in /proc/self/cgroup: 0 is v2 */
	int fd;	     /* of its mount; -1 if there is none */
	char *mount; /* where that is */
	char *root;  /* the cgroup that it shows; "" for the hierarchy's root */
	/* Our cgroup namespace's root, as the kernel names it; NULL while that is unknown. */
	char *namespace_root;
	bool in_namespace;
};

int hierarchy_open(struct hierarchy *hierarchy, int proc_fd);
void hierarchy_close(struct hierarchy *hierarchy);

/* Finds our line in the text of a /proc/PID/cgroup, and returns its path; NULL if none. */
const char *hierarchy_find_path(const struct hierarchy *hierarchy, char *text);

/* The way from the mount to the cgroup at @path; NULL if it does not show there. */
const char *hierarchy_way_to(const struct hierarchy *hierarchy, const char *path);

/* 0 if there is no such cgroup. */
uint64_t hierarchy_find_id(const struct hierarchy *hierarchy, const char *path);

/* The kernel's records ignore cgroup namespaces. Returns our name for a new cgroup, or NULL. */
const char *hierarchy_localize(struct hierarchy *hierarchy, uint64_t id, const char *path);

/* What follows the folder @prefix in @path; NULL if it lies elsewhere. */
const char *path_beneath(const char *path, const char *prefix);

#endif
