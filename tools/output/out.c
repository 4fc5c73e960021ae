// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "out.h"
#include "spool.h"

#define MAX_DIGITS 20

static _Atomic bool on_terminal;

bool out_is_on_terminal(void)
{
	return on_terminal;
}

static bool has_colour(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

struct out *out_open(const char *path, int fallback_fd, unsigned int flags)
{
	struct out *out = malloc(sizeof(*out));

	if (!out) {
		complain("out of memory");
		return NULL;
	}
	if (path && !strcmp(path, "-")) {
		path = NULL;
		fallback_fd = STDOUT_FILENO;
	}
	out->name = path ?: fallback_fd == STDERR_FILENO ? "standard error" : "standard output";
	out->fd = path ? create_output(path, flags) : fcntl(fallback_fd, F_DUPFD_CLOEXEC, 0);
	if (out->fd < 0) {
		if (!path)
			complain("cannot write to %s: %m", out->name);
		free(out);
		return NULL;
	}
	out->terminal = isatty(out->fd);
	out->colour = out->terminal && has_colour();
	out->is_named = path;
	out->has_old_text = path && !(flags & OUTPUT_APPEND);
	pthread_mutex_init(&out->replacing, NULL);
	out->spool = NULL;
	out->error = out->replace_error = 0;
	out->used = 0;
	return out;
}

int out_replace(struct out *out)
{
	int error;

	pthread_mutex_lock(&out->replacing);
	/* Only a regular file can be truncated, and any other has no old text. */
	if (out->has_old_text && ftruncate(out->fd, 0) && errno != EINVAL)
		out->replace_error = -errno;
	out->has_old_text = false;
	error = out->replace_error;
	pthread_mutex_unlock(&out->replacing);
	return error;
}

static void keep_failure(struct out *out, int error)
{
	if (!error || out->error)
		return;
	out->error = error == -EPIPE ? -EPIPE : -ECANCELED;
	if (error != -EPIPE)
		complain("cannot write to %s: %s", out->name, strerror(-error));
}

void out_make_private(struct out *out)
{
	if (out->is_named && make_private(out->fd))
		keep_failure(out, -errno);
}

bool out_spool(struct out *out)
{
	struct stat status;

	if (!fstat(out->fd, &status) && S_ISREG(status.st_mode))
		return true;
	out->spool = spool_new(out->fd);
	if (!out->spool)
		keep_failure(out, -errno);
	return out->spool;
}

static int put(struct out *out)
{
	return out_replace(out)	  ?:
		       out->spool ? spool_add(out->spool, out->buffer, out->used) :
				    write_fully(out->fd, out->buffer, out->used);
}

int out_flush(struct out *out)
{
	if (out->terminal && out->used)
		on_terminal = true;
	if (out->used && !out->error)
		keep_failure(out, put(out));
	out->used = 0;
	return out->error;
}

int out_close(struct out *out)
{
	int error;

	out_flush(out);
	keep_failure(out, out->replace_error);
	if (out->spool)
		keep_failure(out, spool_free(out->spool));
	if (close(out->fd))
		keep_failure(out, -errno);
	error = out->error;
	free(out);
	return error;
}

void out_overflow(struct out *out, const void *bytes, size_t size)
{
	while (size) {
		size_t part = size < OUT_SIZE - out->used ? size : OUT_SIZE - out->used;

		memcpy(out->buffer + out->used, bytes, part);
		out->used += part;
		bytes = (const char *)bytes + part;
		size -= part;
		if (size)
			out_flush(out);
	}
}

/* Room for a copy of fixed size, which is far cheaper than one of the size needed. */
static char *room(struct out *out, size_t size)
{
	if (size > OUT_SIZE - out->used)
		out_flush(out);
	return out->buffer + out->used;
}

void out_spaces(struct out *out, int count)
{
	for (; count > 0; count -= 16) {
		memset(room(out, 16), ' ', 16);
		out->used += count < 16 ? count : 16;
	}
}

static int count_digits(uint64_t number)
{
	static const uint64_t powers[MAX_DIGITS] = { 0,	   1e1,	 1e2,  1e3,  1e4,  1e5,	 1e6,
						     1e7,  1e8,	 1e9,  1e10, 1e11, 1e12, 1e13,
						     1e14, 1e15, 1e16, 1e17, 1e18, 1e19 };
	/* 1233 / 4096 is the logarithm of 2, so this is right or one short. */
	int digits = (64 - __builtin_clzll(number | 1)) * 1233 >> 12;

	return digits + (number >= powers[digits]);
}

void out_padded(struct out *out, uint64_t number, int width, char fill)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	char *start = room(out, MAX_DIGITS), *end;
	int digits = count_digits(number);

	memset(start, fill, MAX_DIGITS);
	end = start + (width > digits ? width : digits);
	out->used += end - start;

	for (; number >= 100; number /= 100)
		memcpy(end -= 2, pairs + number % 100 * 2, 2);
	if (number >= 10)
		memcpy(end - 2, pairs + number * 2, 2);
	else
		end[-1] = (char)('0' + number);
}

void out_number(struct out *out, uint64_t number)
{
	out_padded(out, number, 0, ' ');
}

void out_printf(struct out *out, const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length >= 0) {
		out_bytes(out, text, length);
		free(text);
	} else {
		keep_failure(out, -errno);
	}
}
