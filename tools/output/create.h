/* SPDX-License-Identifier: GPL-2.0-only */
/* Root may write into a folder where others can plant links, and on behalf of sudo's user. */
#ifndef TOOLS_OUTPUT_CREATE_H
#define TOOLS_OUTPUT_CREATE_H

#include <stdbool.h>
#include <sys/types.h>

enum output_flag {
	OUTPUT_APPEND = 1 << 0,
	OUTPUT_PRIVATE = 1 << 1,
};

/* Opens @path for writing, and does not truncate it. Complains and returns -1 on failure. */
int create_output(const char *path, unsigned int flags);

/* For its owner, or sudo's user. Leaves anything but a regular file alone. Returns 0, or -1 with
 * errno. */
int make_private(int fd);

/* Complains and returns false if the way to the folder of @path has another user's link. */
bool folder_is_safe(const char *path);

/* Who has made us root through sudo; 0 if nobody has. */
uid_t sudo_user(void);

#endif
