/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_PERFDATA_CREATE_H
#define CORE_PERFDATA_CREATE_H

#include <stdbool.h>
#include <stddef.h>

/* Opens the place for a dump, and returns its descriptor. Only a new file is @seekable. */
int dump_create(const char *path, bool *seekable);

/* A file without a name, on the disk that holds @path. */
int dump_create_scratch(const char *path);

/* Returns 0 or a negative errno. @written may be NULL. */
int write_all(int fd, const void *bytes, size_t size, size_t *written);

#endif
