// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "jit_map.h"
#include "util.h"

/* Files are timestamped by a coarse clock, and some file systems keep only seconds. */
#define SLACK_SECONDS 1
#define START_TIME_FIELD 22

static time_t start_of(int proc_fd, int32_t pid)
{
	char name[32], text[1024], *field;
	struct timespec uptime;

	snprintf(name, sizeof(name), "%d/stat", pid);
	read_text_at(proc_fd, name, text, sizeof(text));
	field = strrchr(text, ')');
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime))
		return 0;
	return time(NULL) - uptime.tv_sec - 1 + strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK);
}

void jit_writer_init(struct jit_writer *writer, const struct binary *binary)
{
	*writer = (struct jit_writer){ .tmp_fd = -1,
				       .own_pid = binary->key.pid,
				       .uid = geteuid(),
				       .start = binary->seen_ns / (int64_t)NSEC_PER_SEC };
}

static bool is_our_tmp(int fd)
{
	struct stat theirs, ours;

	return !fstat(fd, &theirs) && !stat("/tmp", &ours) && theirs.st_dev == ours.st_dev &&
	       theirs.st_ino == ours.st_ino;
}

/* A link must not lead out of the container, or the dump would get the host's secrets. */
static void find_tmp(struct jit_writer *writer, int proc_fd, int32_t pid)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	char name[32];
	int root_fd;

	snprintf(name, sizeof(name), "%d/root", pid);
	root_fd = openat(proc_fd, name, (int)how.flags);
	if (root_fd < 0)
		return;
	writer->tmp_fd = (int)syscall(SYS_openat2, root_fd, "/tmp", &how, sizeof(how));
	close(root_fd);
	if (writer->tmp_fd >= 0 && is_our_tmp(writer->tmp_fd))
		close_fd(&writer->tmp_fd);
}

void jit_writer_update(struct jit_writer *writer, const struct binary *binary)
{
	int proc_fd = binary->search->proc_fd;
	char name[32], status[4096], *uid, *pids;
	int32_t pid = binary->key.pid;

	snprintf(name, sizeof(name), "%d/status", pid);
	read_text_at(proc_fd, name, status, sizeof(status));
	uid = strstr(status, "\nUid:");
	pids = strstr(status, "\nNSpid:");
	if (!uid)
		return;
	writer->uid = strtoul(uid + strlen("\nUid:"), NULL, 10);
	/* The last number is the one in its own namespace. */
	for (pids = pids ? pids + strlen("\nNSpid:") : NULL; pids && *pids == '\t';)
		writer->own_pid = (int32_t)strtol(pids, &pids, 10);
	writer->start = writer->start ?: start_of(proc_fd, pid);
	if (writer->tmp_fd < 0)
		find_tmp(writer, proc_fd, pid);
}

int jit_map_open(const struct jit_writer *writer)
{
	struct stat status;
	char path[32];
	int fd;

	snprintf(path, sizeof(path), JIT_MAP_FORMAT, writer->own_pid);
	fd = open_regular(writer->tmp_fd, writer->tmp_fd < 0 ? path : basename(path), O_NOFOLLOW,
			  &status);
	if (fd < 0)
		return fd;

	/* Anyone can write to /tmp, and an earlier process with this number may have. */
	if ((!status.st_uid || status.st_uid == writer->uid) &&
	    status.st_mtime + SLACK_SECONDS >= writer->start)
		return fd;
	close(fd);
	return -ESTALE;
}
