/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_UTIL_H
#define CORE_UTIL_H

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ALIGN8(size) (((size) + 7) & ~(size_t)7)
#define swap(a, b)                         \
	do {                               \
		__typeof__(a) held_ = (a); \
		(a) = (b);                 \
		(b) = held_;               \
	} while (0)
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

#define ERROR_SIZE 512

/* Sets the line that sbmon_error() returns. "%m" stands for @error, a negative errno. */
void set_error(int error, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* The same, with @error as its value: return fail(-EINVAL, "..."). */
#define fail(error, ...)                          \
	({                                        \
		int failure_ = (error);           \
		set_error(failure_, __VA_ARGS__); \
		failure_ < 0 ? failure_ : -EIO;   \
	})

#define fail_no_memory() fail(-ENOMEM, "out of memory")

/* A failure with its line, kept for later or for another thread. It starts as zeros. */
struct error {
	int code;
	char text[ERROR_SIZE];
};

/* Keeps a negative @code and the line of sbmon_error(), unless @error has one already. */
void error_keep(struct error *error, int code);

/* Returns the code, which may be 0, and makes its line this thread's. */
static inline int error_raise(const struct error *error)
{
	return error->code ? fail(error->code, "%s", error->text) : 0;
}

/* Whether a failure with this negative errno is for want of something that may come back. */
static inline bool is_shortage(int error)
{
	return error == -ENOMEM || error == -EMFILE || error == -ENFILE;
}

/* Copies a caller's size-prefixed struct, of any release, into ours. NULL gives zeros. */
int copy_opts(void *ours, size_t our_size, const void *theirs);

/* The same for a struct that tells its size in another way. */
int copy_sized(void *ours, size_t our_size, const void *theirs, size_t size);

/* Makes room for @needed items in the array that @array points to. */
int array_reserve(void *array, size_t *capacity, size_t needed, size_t item_size);

/* Closes *@fd unless it is negative, and makes it so. */
void close_fd(int *fd);

/* Fails unless @count more descriptors can be had. @any is one that is open. */
int check_descriptors(int any, size_t count);

/* Reads a small file as a string, cut to fit. Returns its length, or a negative errno. */
int read_text_at(int directory, const char *path, char *text, size_t size);

/* NULL, with errno set, on failure. */
DIR *open_directory_at(int directory, const char *path);

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Copies a task's name from a field that may lack its NUL. */
void copy_comm(char *to, const char *from, size_t from_size);

#endif
