/* SPDX-License-Identifier: GPL-2.0-only */
/* Names are arbitrary bytes. These make them UTF-8 text that is safe to show. */
#ifndef TOOLS_OUTPUT_TEXT_H
#define TOOLS_OUTPUT_TEXT_H

#include <sbmon/event.h>

#include "out.h"

#define TEXT_CONTROLS \
	"\1\2\3\4\5\6\a\b\t\n\v\f\r\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37"

enum text_flag {
	TEXT_KEEP_ASCII = 1 << 0, /* controls and backslashes too: the format escapes them */
};

/*
 * Returns @name itself if it is plain. Otherwise each byte that is not part of
 * a printable character, or is in @also, becomes \xNN, and a backslash becomes
 * two, so that different names stay different. The result lasts until this
 * thread's next call. @also may be NULL.
 */
const char *text_of(const char *name, const char *also, unsigned int flags);

/* The terminal columns that a result of text_of() takes. */
int text_width(const char *text);

/* Writes @name as text, filled up on the right to @width columns. */
void out_name(struct out *out, const char *name, int width);

/* Such as "12.3ms" or "2h05m". It lasts until this thread's next call. */
const char *duration_text(uint64_t ns);
void out_duration(struct out *out, uint64_t ns);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* One word, such as "records". */
const char *loss_name(enum sbmon_loss cause);

/* Writes the 16 digits of a BPF program's tag, and a NUL. */
void format_tag(char *text, const uint8_t *tag);

#endif
