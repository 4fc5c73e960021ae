// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "command.h"
#include "create.h"

#define MAX_LINKS 40
#define PLACE (O_PATH | O_CLOEXEC)
/* No call here gives this by itself. */
#define EPLANTED EXDEV

struct walk {
	int folder;
	char rest[PATH_MAX]; /* of the path, from that folder on */
	int links;
};

uid_t sudo_user(void)
{
	return geteuid() ? 0 : strtoul(getenv("SUDO_UID") ?: "", NULL, 10);
}

/* The kernel keeps any other user from harm, as they can write only what is theirs. */
static bool is_trusted(uid_t owner)
{
	return geteuid() || !owner || owner == sudo_user();
}

/* The links of /proc are the kernel's, and their text may name no file. */
static bool is_in_proc(int fd)
{
	struct statfs system;

	return !fstatfs(fd, &system) && system.f_type == PROC_SUPER_MAGIC;
}

static int enter(struct walk *walk, const char *name, int flags)
{
	int folder = openat(walk->folder, name, PLACE | O_DIRECTORY | flags);

	if (folder < 0)
		return -errno;
	close(walk->folder);
	walk->folder = folder;
	return 0;
}

/* Puts the text of @link in the place of the first @length bytes of the rest. */
static int follow(struct walk *walk, int link, uid_t owner, size_t length)
{
	size_t after = strlen(walk->rest + length) + 1;
	char text[PATH_MAX];
	ssize_t size = readlinkat(link, "", text, sizeof(text));

	if (size < 0)
		return -errno;
	if (!is_trusted(owner))
		return -EPLANTED;
	if (++walk->links > MAX_LINKS)
		return -ELOOP;
	if (size + after > PATH_MAX)
		return -ENAMETOOLONG;
	memmove(walk->rest + size, walk->rest + length, after);
	memcpy(walk->rest, text, size);
	return 0;
}

/* Resolves the first name of the rest. Returns 1 if that is the last, and no link. */
static int step(struct walk *walk)
{
	size_t length = strcspn(walk->rest, "/"), next = length + strspn(walk->rest + length, "/");
	char name[PATH_MAX];
	struct stat status;
	int place, result;

	snprintf(name, sizeof(name), "%.*s", (int)(length ?: next), walk->rest);
	place = openat(walk->folder, name, PLACE | O_NOFOLLOW);
	if (place >= 0 && !fstat(place, &status) && S_ISLNK(status.st_mode) && !is_in_proc(place)) {
		result = follow(walk, place, status.st_uid, length);
	} else if (!walk->rest[length]) {
		result = 1;
	} else {
		result = enter(walk, name, is_in_proc(walk->folder) ? 0 : O_NOFOLLOW);
		memmove(walk->rest, walk->rest + next, strlen(walk->rest + next) + 1);
	}
	if (place >= 0)
		close(place);
	return result;
}

/* Ends in the file's folder, with its name as the rest. The caller closes that folder. */
static int walk_to(struct walk *walk, const char *path, size_t length)
{
	int result = 0;

	*walk = (struct walk){ .folder = open(".", PLACE) };
	if (length >= sizeof(walk->rest))
		return -ENAMETOOLONG;
	memcpy(walk->rest, path, length);
	while (!result)
		result = step(walk);
	return result < 0 ? result : 0;
}

static void complain_of(const char *path, int error)
{
	if (error == -EPLANTED)
		complain(
			"cannot write to %s: the way leads through another user's link or file: choose another name",
			path);
	else
		complain("cannot write to %s: %s", path, strerror(-error));
}

bool folder_is_safe(const char *path)
{
	struct walk walk;
	int error = walk_to(&walk, path, basename(path) - path);

	close(walk.folder);
	if (error == -EPLANTED)
		complain_of(path, error);
	return error != -EPLANTED;
}

/* A hard link has no owner of its own, so it counts as that of whoever can write the folder. */
static bool may_be_planted(int folder, const struct stat *file)
{
	struct stat status;

	return file->st_nlink > 1 && !geteuid() && !fstat(folder, &status) &&
	       (!is_trusted(status.st_uid) || status.st_mode & (S_IWGRP | S_IWOTH));
}

/* Only if they could not read it otherwise. */
static void give_to_sudo_user(int fd)
{
	struct stat status;

	if (sudo_user() && !fstat(fd, &status) && !status.st_uid && status.st_nlink == 1 &&
	    !(status.st_mode & S_IROTH) && fchown(fd, sudo_user(), -1))
		complain("warning: only root can read the output: %m");
}

int make_private(int fd)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return 0;
	if (status.st_mode & 077 && fchmod(fd, 0600))
		return -1;
	give_to_sudo_user(fd);
	return 0;
}

static int protect(int fd, int folder, unsigned int flags)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || is_in_proc(folder))
		return 0;
	if (may_be_planted(folder, &status) ||
	    (flags & OUTPUT_PRIVATE && !is_trusted(status.st_uid)))
		return -EPLANTED;
	return flags & OUTPUT_PRIVATE && make_private(fd) ? -errno : 0;
}

static int open_file(const struct walk *walk, unsigned int flags)
{
	int how = O_WRONLY | O_NOCTTY | O_CLOEXEC | (flags & OUTPUT_APPEND ? O_APPEND : 0) |
		  (is_in_proc(walk->folder) ? 0 : O_NOFOLLOW);
	const char *name = *walk->rest ? walk->rest : ".";
	int fd = openat(walk->folder, name, how | O_CREAT | O_EXCL,
			flags & OUTPUT_PRIVATE ? 0600 : 0666);

	if (fd < 0 && errno == EEXIST)
		fd = openat(walk->folder, name, how | O_CREAT, 0600);
	else if (fd >= 0)
		give_to_sudo_user(fd);
	return fd < 0 ? -errno : fd;
}

int create_output(const char *path, unsigned int flags)
{
	struct walk walk;
	int fd = walk_to(&walk, path, strlen(path)) ?: open_file(&walk, flags);
	int error = fd < 0 ? fd : protect(fd, walk.folder, flags);

	close(walk.folder);
	if (!error)
		return fd;
	if (fd >= 0)
		close(fd);
	complain_of(path, error);
	return -1;
}
