/* SPDX-License-Identifier: GPL-2.0-only */
/* Names a frame from the symbols in the dump, or else from files that prove to be the right ones.
 */
#ifndef CORE_SYMBOLS_NAMING_H
#define CORE_SYMBOLS_NAMING_H

#include "stacks.h"

int frame_name(struct symbols *symbols, struct frame *frame, bool with_lines,
	       const struct sbmon_frame **named);
void frame_forget_names(struct frame *frame);

#endif
