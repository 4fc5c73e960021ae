// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "proc.h"
#include "util.h"

#define PF_EXITING 0x4

int mount_detached(const char *type, char *flags)
{
	int context = fsopen(type, FSOPEN_CLOEXEC), error = context < 0, fd = -1;

	while (!error && flags)
		error = fsconfig(context, FSCONFIG_SET_FLAG, strsep(&flags, ","), NULL, 0);
	if (!error && !fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		fd = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close_fd(&context);
	return fd;
}

/* With one id in NSpid, this /proc is of the namespace that we are in. */
static bool is_our_proc(int proc_fd)
{
	char status[4096], *line;

	read_text_at(proc_fd, "self/status", status, sizeof(status));
	line = strstr(status, "\nNSpid:");
	if (!line)
		return *status;
	strtol(line + strlen("\nNSpid:"), &line, 10);
	return *line == '\n';
}

int proc_open(void)
{
	int fd = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (is_our_proc(fd))
		return fd;
	close_fd(&fd);

	fd = mount_detached("proc", NULL);
	if (fd < 0)
		return fail(-ENOENT, "/proc is missing, or shows another pid namespace: mount it");
	return fd;
}

/* Skips @count fields of a stat file, and reads the next. */
static unsigned long stat_field(char **rest, int count)
{
	while (count--)
		strsep(rest, " ");
	return *rest ? strtoul(strsep(rest, " "), NULL, 10) : 0;
}

int proc_read_thread(int proc_fd, int32_t pid, int32_t tid, struct proc_thread *thread)
{
	char name[48], text[512], *open, *rest;
	int length;

	snprintf(name, sizeof(name), "%d/task/%d/stat", pid, tid);
	length = read_text_at(proc_fd, name, text, sizeof(text));
	open = strchr(text, '(');
	rest = strrchr(text, ')');
	if (!open || rest < open)
		return length < 0 ? length : -ESRCH;
	copy_comm(thread->comm, open + 1, rest - open - 1);
	thread->runnable = starts_with(rest, ") R");
	thread->parent = (int32_t)stat_field(&rest, 2);
	thread->exiting = stat_field(&rest, 4) & PF_EXITING;
	thread->threads = stat_field(&rest, 10);
	thread->start_time = stat_field(&rest, 1) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	return 0;
}

int proc_find_process(int proc_fd, int32_t tid)
{
	char name[32], status[512];
	const char *line;
	int length;

	snprintf(name, sizeof(name), "%d/status", tid);
	length = read_text_at(proc_fd, name, status, sizeof(status));
	line = strstr(status, "\nTgid:");
	if (!line)
		return length < 0 ? length : -ESRCH;
	return (int)strtol(line + strlen("\nTgid:"), NULL, 10);
}

FILE *proc_open_file(int proc_fd, const char *path)
{
	int fd = openat(proc_fd, path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (!file)
		close_fd(&fd);
	return file;
}
