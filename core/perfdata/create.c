// SPDX-License-Identifier: GPL-2.0-only
/* A dump tells much about a machine, and root may write it into a folder that others can. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/acl.h>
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

static const char *old_name(const char *path, char old[DRAFT_NAME_SIZE])
{
	snprintf(old, DRAFT_NAME_SIZE, "%s.old", path);
	return old;
}

/* Now, and not when the command has been executed. */
static int check_replaceable(const char *path, const struct stat *info)
{
	char old[DRAFT_NAME_SIZE];
	struct stat old_info;

	if (info->st_size && !lstat(old_name(path, old), &old_info) && S_ISDIR(old_info.st_mode))
		return fail(-EISDIR, "cannot keep %s as %s: %m", path, old);
	if (S_ISLNK(info->st_mode))
		return fail(
			-ELOOP,
			"%s is a symbolic link, which a dump never follows: name the file itself, or - for standard output",
			path);
	if (!S_ISREG(info->st_mode))
		return fail(-EEXIST,
			    "%s is neither a file nor a pipe of yours: choose another name", path);
	return 0;
}

static int create_beside(const char *path, char name[DRAFT_NAME_SIZE])
{
	int fd;

	snprintf(name, DRAFT_NAME_SIZE, "%.*s.sbmon-XXXXXX", (int)(basename(path) - path), path);
	fd = mkostemp(name, O_CLOEXEC);
	if (fd >= 0)
		return fd;
	*name = '\0';
	return -errno;
}

int dump_create(const char *path, char draft[DRAFT_NAME_SIZE])
{
	struct stat info;
	int result = 0;

	*draft = '\0';
	if (!strcmp(path, "-"))
		return use_standard_output();
	if (lstat(path, &info))
		result = errno == ENOENT ? 0 : fail(-errno, "cannot create %s: %m", path);
	else if (is_our_channel(&info))
		return open_channel(path);
	else
		result = check_replaceable(path, &info);
	if (result)
		return result;
	result = create_beside(path, draft);
	return result < 0 ? fail(result, "cannot create %s: %m", path) : result;
}

/* With an ACL, as perf refuses a file that belongs to another user. */
void dump_allow_reader(int fd, uint32_t uid)
{
	char text[64];
	acl_t acl;

	snprintf(text, sizeof(text), "u::rw-,u:%u:r--,g::---,m::r--,o::---", uid);
	acl = acl_from_text(text);
	acl_set_fd(fd, acl);
	acl_free(acl);
}

int dump_publish(const char *path, const char *draft)
{
	char old[DRAFT_NAME_SIZE];
	struct stat info;

	/* An empty file is not worth the .old that it would replace. */
	if (!lstat(path, &info) && S_ISREG(info.st_mode) && info.st_size &&
	    rename(path, old_name(path, old)))
		return fail(-errno, "cannot keep %s as %s: %m", path, old);
	return rename(draft, path) ? fail(-errno, "cannot create %s: %m", path) : 0;
}

int dump_create_scratch(const char *path)
{
	char name[DRAFT_NAME_SIZE];
	int fd = create_beside(path, name);

	if (fd >= 0)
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
