/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_PERFDATA_CREATE_H
#define CORE_PERFDATA_CREATE_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define DRAFT_NAME_SIZE (PATH_MAX + sizeof(".sbmon-XXXXXX"))

/*
 * Opens the place for a dump, and returns its descriptor. A file is made under
 * the name in @draft, so that a run that fails to start replaces nothing. For a
 * stream, @draft is empty.
 */
int dump_create(const char *path, char draft[DRAFT_NAME_SIZE]);

/* Gives the draft its name, and keeps the file that had it as .old. */
int dump_publish(const char *path, const char *draft);

/* On a file system without ACLs, the file stays private. */
void dump_allow_reader(int fd, uint32_t uid);

/* A file without a name, on the disk that holds @path. */
int dump_create_scratch(const char *path);

/* Returns 0 or a negative errno. @written may be NULL. */
int write_all(int fd, const void *bytes, size_t size, size_t *written);

#endif
