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

/* Files are stamped by a coarse clock, and some file systems keep only seconds. */
#define SLACK_SECONDS 1
#define START_TIME_FIELD 22

struct writer {
	int root_fd; /* -1 once it is gone */
	int32_t own_pid;
	uid_t uid;
	time_t start;
};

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

static void find_writer(struct writer *writer, int proc_fd, int32_t pid)
{
	char name[32], status[4096], *uid, *pids;

	snprintf(name, sizeof(name), "%d/status", pid);
	read_text_at(proc_fd, name, status, sizeof(status));
	uid = strstr(status, "\nUid:");
	pids = strstr(status, "\nNSpid:");
	if (uid)
		writer->uid = strtoul(uid + strlen("\nUid:"), NULL, 10);
	/* The last number is the one in its own namespace. */
	for (pids = pids ? pids + strlen("\nNSpid:") : NULL; pids && *pids == '\t';)
		writer->own_pid = (int32_t)strtol(pids, &pids, 10);
	writer->start = writer->start ?: start_of(proc_fd, pid);

	snprintf(name, sizeof(name), "%d/root", pid);
	writer->root_fd = openat(proc_fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* A link must not lead out of the container, or the dump would get the host's secrets. */
static int open_inside(int root_fd, int32_t pid, struct stat *status)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	int tmp_fd = (int)syscall(SYS_openat2, root_fd, "/tmp", &how, sizeof(how)), fd;
	char path[32];

	if (tmp_fd < 0)
		return -errno;
	snprintf(path, sizeof(path), JIT_MAP_FORMAT, pid);
	fd = open_regular(tmp_fd, basename(path), O_NOFOLLOW, status);
	close(tmp_fd);
	return fd;
}

int jit_map_open(const struct binary *binary)
{
	struct writer writer = { .own_pid = binary->key.pid,
				 .uid = geteuid(),
				 .start = binary->seen_ns / (int64_t)NSEC_PER_SEC };
	struct stat status = {};
	int fd;

	find_writer(&writer, binary->search->proc_fd, binary->key.pid);
	if (writer.root_fd >= 0)
		fd = open_inside(writer.root_fd, writer.own_pid, &status);
	else
		fd = open_regular(AT_FDCWD, binary->path, O_NOFOLLOW, &status);
	close_fd(&writer.root_fd);
	if (fd < 0)
		return fd;

	/* Anyone can write to /tmp, and an earlier process with this number may have. */
	if ((!status.st_uid || status.st_uid == writer.uid) &&
	    status.st_mtime + SLACK_SECONDS >= writer.start)
		return fd;
	close(fd);
	return -ESTALE;
}
