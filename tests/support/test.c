// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <sbmon/sbmon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "test.h"

struct deferred {
	void (*function)(void *argument);
	void *argument;
	struct deferred *next;
};

static struct deferred *deferred;
static char *scratch_folder;

void fail_test(const char *file, int line, const char *format, ...)
{
	char message[4096];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	_assert_true(false, message, file, line);
	abort();
}

void defer(void (*function)(void *argument), void *argument)
{
	struct deferred *entry = malloc(sizeof(*entry));

	if (!entry)
		abort();
	*entry = (struct deferred){ function, argument, deferred };
	deferred = entry;
}

int clean_up(void **state)
{
	while (deferred) {
		struct deferred entry = *deferred;

		free(deferred);
		deferred = entry.next;
		entry.function(entry.argument);
	}
	return 0;
}

int check_call(int result, const char *call, const char *file, int line)
{
	if (result < 0)
		fail_test(file, line, "%s returned %d: %s", call, result, sbmon_error());
	return result;
}

long check_system_call(long result, const char *call, const char *file, int line)
{
	if (result < 0)
		fail_test(file, line, "%s: %s", call, strerror(errno));
	return result;
}

void check_within(uint64_t value, uint64_t truth, unsigned int percent, uint64_t below,
		  uint64_t above, const char *file, int line)
{
	uint64_t margin = truth * percent / 100;

	if (value + margin + below < truth || value > truth + margin + above)
		fail_test(file, line,
			  "%" PRIu64 " is not within %u%% -%" PRIu64 " +%" PRIu64 " of %" PRIu64,
			  value, percent, below, above, truth);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
	if (!text || !strstr(text, part))
		fail_test(file, line, "\"%s\" is not in \"%s\"", part, text ?: "(null)");
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void sleep_ms(unsigned int milliseconds)
{
	struct timespec left = { milliseconds / 1000, milliseconds % 1000 * 1000000L };

	while (nanosleep(&left, &left))
		continue;
}

bool in_guest(void)
{
	return getenv("SBMON_TEST_GUEST");
}

static void *keep(void *memory)
{
	if (!memory)
		fail_msg("out of memory");
	defer(free, memory);
	return memory;
}

void *allocate(size_t size)
{
	return keep(calloc(1, size));
}

char *format(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return keep(length < 0 ? NULL : text);
}

/* This program is OUTPUT/tests/KIND/NAME. */
char *built(const char *name)
{
	char *path = keep(realpath("/proc/self/exe", NULL));

	for (int i = 0; i < 3; i++)
		*strrchr(path, '/') = '\0';
	return format("%s/%s", path, name);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void remove_scratch(void *unused)
{
	nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	scratch_folder = NULL;
}

char *scratch(const char *name)
{
	if (!scratch_folder) {
		scratch_folder =
			mkdtemp(format("%s/sbmon-test.XXXXXX", getenv("TMPDIR") ?: "/tmp"));
		if (!scratch_folder)
			fail_msg("cannot make a temporary folder: %s", strerror(errno));
		defer(remove_scratch, NULL);
	}
	return format("%s/%s", scratch_folder, name);
}

char *read_file(const char *path)
{
	int fd = (int)check_system_call(open(path, O_RDONLY | O_CLOEXEC), path, __FILE__, __LINE__);
	char *text, block[4096];
	ssize_t count;
	size_t size;
	FILE *memory = open_memstream(&text, &size);

	while ((count = read(fd, block, sizeof(block))) > 0)
		fwrite(block, 1, count, memory);
	fclose(memory);
	close(fd);
	return keep(text);
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

	check_system_call(fd < 0 ? fd : write(fd, text, strlen(text)), path, __FILE__, __LINE__);
	close(fd);
}

size_t count_entries(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	if (!folder)
		fail_msg("%s: %s", path, strerror(errno));
	for (struct dirent *entry; (entry = readdir(folder));)
		count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
	closedir(folder);
	return count;
}
