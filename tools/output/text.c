// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "text.h"

static bool is_plain(unsigned char byte, const char *also, unsigned int flags)
{
	if (byte >= 0x7f || (also && strchr(also, byte)))
		return false;
	return flags & TEXT_KEEP_ASCII || (byte >= ' ' && byte != '\\');
}

/* These would turn the rest of the line around. */
static bool changes_direction(wchar_t character)
{
	return (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

/* The bytes of the printable character beyond ASCII at @name; 0 if there is none. */
static size_t wide_size(const char *name)
{
	mbstate_t state = {};
	wchar_t character;
	size_t size = mbrtowc(&character, name, strnlen(name, 4), &state);

	return size > 1 && size <= 4 && iswprint(character) && !changes_direction(character) ?
		       size :
		       0;
}

static pthread_key_t scratch_key;

static void __attribute__((constructor)) make_scratch_key(void)
{
	pthread_key_create(&scratch_key, free);
}

/* This thread's, until its next call. */
static char *scratch(size_t size)
{
	char *bytes = realloc(pthread_getspecific(scratch_key), size);

	if (!bytes || pthread_setspecific(scratch_key, bytes)) {
		fputs("sbmon: out of memory\n", stderr);
		_exit(EXIT_FAILURE);
	}
	return bytes;
}

const char *text_of(const char *name, const char *also, unsigned int flags)
{
	const char *from = name;
	char *text, *to;

	while (*from && is_plain(*from, also, flags))
		from++;
	if (!*from)
		return name;

	to = text = scratch(4 * strlen(name) + 1);
	for (from = name; *from;) {
		size_t size = is_plain(*from, also, flags) ? 1 : wide_size(from);

		if (size)
			to = mempcpy(to, from, size);
		else if (*from == '\\' && !(also && strchr(also, '\\')))
			to = stpcpy(to, "\\\\");
		else
			to += snprintf(to, sizeof("\\xNN"), "\\x%02x", (unsigned char)*from);
		from += size ?: 1;
	}
	*to = '\0';
	return text;
}

int text_width(const char *text)
{
	mbstate_t state = {};
	int width = 0;

	/* Nearly all text is ASCII, for which the C library is many times slower. */
	for (; *text >= ' ' && *text < 0x7f; text++)
		width++;
	for (size_t left = strlen(text), size; left; left -= size, text += size) {
		wchar_t character;

		size = mbrtowc(&character, text, left, &state);
		if (size > left)
			return width + (int)left;
		width += wcwidth(character) > 0 ? wcwidth(character) : 0;
	}
	return width;
}

void out_name(struct out *out, const char *name, int width)
{
	const char *text = text_of(name, NULL, 0);
	size_t length = strlen(text);

	out_bytes(out, text, length);
	if (width)
		out_spaces(out, width - (text == name ? (int)length : text_width(text)));
}

/* Without printf, as each process's end has one. */
static void short_duration(char *to, uint64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	unsigned int digits, whole = 1;
	size_t unit = 0;

	for (; ns >= 1000000 && unit < 2; ns /= 1000)
		unit++;
	for (digits = ns / 10; digits >= 1000; digits /= 10)
		whole++;
	for (unsigned int place = 100; place; place /= 10) {
		*to++ = (char)('0' + digits / place % 10);
		if (!--whole && place > 1)
			*to++ = '.';
	}
	stpcpy(to, units[unit]);
}

const char *duration_text(uint64_t ns)
{
	static __thread char text[32];
	uint64_t seconds = ns / 1000000000, minutes = seconds / 60, hours = minutes / 60;

	if (hours >= 24)
		snprintf(text, sizeof(text), "%" PRIu64 "d%02" PRIu64 "h", hours / 24, hours % 24);
	else if (hours)
		snprintf(text, sizeof(text), "%" PRIu64 "h%02" PRIu64 "m", hours, minutes % 60);
	else if (minutes)
		snprintf(text, sizeof(text), "%" PRIu64 "m%02" PRIu64 "s", minutes, seconds % 60);
	else if (ns < 1000)
		snprintf(text, sizeof(text), "%" PRIu64 "ns", ns);
	else
		short_duration(text, ns);
	return text;
}

void out_duration(struct out *out, uint64_t ns)
{
	out_string(out, duration_text(ns));
}

const char *loss_name(enum sbmon_loss cause)
{
	static const char *const names[] = {
		[SBMON_LOSS_RECORDS] = "records", [SBMON_LOSS_MEMORY] = "memory",
		[SBMON_LOSS_TASKS] = "tasks",	  [SBMON_LOSS_CGROUPS] = "cgroups",
		[SBMON_LOSS_STACKS] = "stacks",	  [SBMON_LOSS_CPUS] = "cpus",
	};

	return cause < sizeof(names) / sizeof(*names) ? names[cause] : "unknown";
}

void format_tag(char *text, const uint8_t *tag)
{
	for (size_t i = 0; i < SBMON_TAG_SIZE; i++) {
		*text++ = "0123456789abcdef"[tag[i] >> 4];
		*text++ = "0123456789abcdef"[tag[i] & 0xf];
	}
	*text = '\0';
}
