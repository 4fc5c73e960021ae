// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sbmon/sbmon.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util.h"

#define OPTS_MAX_SIZE 4096

static __thread char last_error[ERROR_SIZE];

const char *sbmon_version(void)
{
	return SBMON_VERSION;
}

const char *sbmon_error(void)
{
	return last_error;
}

void set_error(int error, const char *format, ...)
{
	char line[ERROR_SIZE]; /* an argument may be the previous line */
	va_list arguments;

	va_start(arguments, format);
	errno = -error;
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	memcpy(last_error, line, strlen(line) + 1);
}

void error_keep(struct error *error, int code)
{
	if (code >= 0 || error->code)
		return;
	error->code = code;
	memcpy(error->text, last_error, strlen(last_error) + 1);
}

int copy_sized(void *ours, size_t our_size, const void *theirs, size_t size)
{
	memset(ours, 0, our_size);
	if (size < sizeof(size) || size > OPTS_MAX_SIZE)
		return fail(-EINVAL, "an option struct has the size %zu: set .size with sizeof",
			    size);
	for (size_t i = our_size; i < size; i++)
		if (((const char *)theirs)[i])
			return fail(-E2BIG, "an option is newer than libsbmon %s: upgrade it",
				    SBMON_VERSION);
	memcpy(ours, theirs, size < our_size ? size : our_size);
	return 0;
}

int copy_opts(void *ours, size_t our_size, const void *theirs)
{
	if (theirs)
		return copy_sized(ours, our_size, theirs, *(const size_t *)theirs);
	memset(ours, 0, our_size);
	return 0;
}

int array_reserve(void *array, size_t *capacity, size_t needed, size_t item_size)
{
	size_t larger = *capacity ? 2 * *capacity : 8;
	void *items;

	if (needed <= *capacity)
		return 0;
	if (larger < needed)
		larger = needed;
	items = reallocarray(*(void **)array, larger, item_size);
	if (!items)
		return fail_no_memory();
	*(void **)array = items;
	*capacity = larger;
	return 0;
}

void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

int check_descriptors(int any, size_t count)
{
	int lowest = 0;

	while (count--) {
		int fd = fcntl(any, F_DUPFD_CLOEXEC, lowest);

		if (fd < 0)
			return fail(-EMFILE, "too few descriptors are left: raise ulimit -n");
		close(fd);
		lowest = fd + 1;
	}
	return 0;
}

int read_text_at(int directory, const char *path, char *text, size_t size)
{
	int fd = openat(directory, path, O_RDONLY | O_CLOEXEC), length;

	*text = '\0';
	if (fd < 0)
		return -errno;
	length = (int)read(fd, text, size - 1);
	if (length < 0)
		length = -errno;
	else
		text[length] = '\0';
	close(fd);
	return length;
}

DIR *open_directory_at(int directory, const char *path)
{
	int fd = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *opened = fd < 0 ? NULL : fdopendir(fd);

	if (!opened)
		close_fd(&fd);
	return opened;
}

void copy_comm(char *to, const char *from, size_t from_size)
{
	size_t length =
		strnlen(from, from_size < SBMON_COMM_SIZE ? from_size : SBMON_COMM_SIZE - 1);

	memset(to, 0, SBMON_COMM_SIZE);
	memcpy(to, from, length);
}
