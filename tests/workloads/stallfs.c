// SPDX-License-Identifier: GPL-2.0-only
/*
 * stallfs FILE FOLDER OPERATION: mounts a file system whose "program" is a copy of FILE.
 * After SIGUSR1 it accepts requests for OPERATION, open, read or write, but never answers them.
 */
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t stalls;
static const char *operation;
static int source;

static void on_signal(int signal)
{
	stalls = 1;
}

static void answer_or_stall(const char *name)
{
	if (!stalls || strcmp(name, operation) != 0)
		return;
	dprintf(STDOUT_FILENO, "stalled\n");
	for (;;)
		pause();
}

static int get_attributes(const char *path, struct stat *status, struct fuse_file_info *file)
{
	if (strcmp(path, "/") != 0)
		return strcmp(path, "/program") ? -ENOENT : fstat(source, status);
	*status = (struct stat){ .st_mode = S_IFDIR | 0755 };
	return 0;
}

static int open_file(const char *path, struct fuse_file_info *file)
{
	answer_or_stall("open");
	return 0;
}

static int read_file(const char *path, char *to, size_t size, off_t at, struct fuse_file_info *file)
{
	answer_or_stall("read");
	return (int)pread(source, to, size, at);
}

static int write_file(const char *path, const char *from, size_t size, off_t at,
		      struct fuse_file_info *file)
{
	answer_or_stall("write");
	return (int)size;
}

int main(int argc, char **argv)
{
	const struct fuse_operations operations = {
		.getattr = get_attributes, .open = open_file, .read = read_file, .write = write_file
	};
	char *arguments[] = { argv[0], (char[]){ "-f" }, argv[2], NULL };

	if (argc != 4)
		return 2;
	source = open(argv[1], O_RDONLY);
	operation = argv[3];
	signal(SIGUSR1, on_signal);
	return fuse_main(3, arguments, &operations, NULL);
}
