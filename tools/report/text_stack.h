/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack's frames for the text format, innermost first. */
#ifndef TOOLS_REPORT_TEXT_STACK_H
#define TOOLS_REPORT_TEXT_STACK_H

#include "format.h"

/* The column where they start, after a label. */
#define INDENT 12

/* In a few rows, as "callee < caller", without the frames that say least. */
void write_stack_briefly(const struct report *report, const struct entry *entry, struct out *out);
void write_stack_fully(const struct report *report, const struct entry *entry, struct out *out);

#endif
