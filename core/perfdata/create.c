// SPDX-License-Identifier: GPL-2.0-only
/* A dump tells much about a machine, and root may write it into a folder that others can. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "create.h"
#include "util.h"

static int use_standard_output(void)
{
	int fd;

	if (isatty(STDOUT_FILENO))
		return fail(-EINVAL, "a dump is not for a terminal: name a file, or pipe it");
	fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? fail(-errno, "cannot use standard output: %m") : fd;
}

static bool is_our_channel(const struct stat *info)
{
	return (S_ISFIFO(info->st_mode) || S_ISCHR(info->st_mode)) &&
	       (info->st_uid == geteuid() || !info->st_uid);
}

static int open_channel(const char *path)
{
	int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
	struct stat info;

	if (fd < 0)
		return fail(-errno, "cannot open %s: %m", path);
	if (!fstat(fd, &info) && is_our_channel(&info))
		return fd;
	close(fd);
	return fail(-EEXIST, "%s was replaced while it was being opened", path);
}

static int set_aside(const char *path, const struct stat *info)
{
	char old[PATH_MAX + sizeof(".old")];

	if (S_ISLNK(info->st_mode))
		return fail(
			-ELOOP,
			"%s is a symbolic link, which a dump never follows: name the file itself, or - for standard output",
			path);
	if (!S_ISREG(info->st_mode))
		return fail(-EEXIST,
			    "%s is neither a file nor a pipe of yours: choose another name", path);
	/* An empty file is not worth the .old that it would replace. */
	snprintf(old, sizeof(old), "%s.old", path);
	if (info->st_size ? rename(path, old) : unlink(path))
		return fail(-errno, "cannot keep %s as %s: %m", path, old);
	return 0;
}

int dump_create(const char *path, bool *seekable)
{
	struct stat info;
	int fd;

	*seekable = false;
	if (!strcmp(path, "-"))
		return use_standard_output();
	if (!lstat(path, &info)) {
		int error;

		if (is_our_channel(&info))
			return open_channel(path);
		error = set_aside(path, &info);
		if (error)
			return error;
	}
	*seekable = true;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	return fd < 0 ? fail(-errno, "cannot create %s: %m", path) : fd;
}

int dump_create_scratch(const char *path)
{
	char name[PATH_MAX + sizeof(".XXXXXX")];
	int fd;

	snprintf(name, sizeof(name), "%s.XXXXXX", path);
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	unlink(name);
	return fd;
}

int write_all(int fd, const void *bytes, size_t size, size_t *written)
{
	size_t done = 0;
	int error = 0;

	while (!error && done < size) {
		ssize_t wrote = write(fd, (const char *)bytes + done, size - done);

		if (wrote >= 0)
			done += wrote;
		else if (errno == EAGAIN) /* whoever shares the pipe has made it non-blocking */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			error = -errno;
	}
	if (written)
		*written = done;
	return error;
}
