/* SPDX-License-Identifier: GPL-2.0-only */
/* The terminal: taking it, giving it back, and putting text on it. */
#ifndef TOOLS_TOP_TERMINAL_H
#define TOOLS_TOP_TERMINAL_H

#include <stdbool.h>

enum style {
	STYLE_PLAIN,
	STYLE_TITLE,
	STYLE_HEADING,
	STYLE_CHOSEN,
	STYLE_TREND,
	STYLE_ALERT,
	STYLES
};

enum alignment {
	ALIGN_LEFT,
	ALIGN_RIGHT
};

/* Returns false if the terminal's type is unknown. However the process ends, it is restored. */
bool terminal_open(void);
void terminal_close(void);

void terminal_style(enum style style);

/*
 * Fills @width columns from (@y, @x) with safe @text, which is cut to them and
 * to the screen. Returns the column after them.
 */
int terminal_put(int y, int x, int width, enum alignment alignment, const char *text);

/* The same with just the text's width. */
int terminal_say(int y, int x, const char *text);

/* Draws the newest @width values of a trend, which may be NULL. */
void terminal_put_trend(int y, int x, int width, const float *trend);

/* The bytes at the start of @text that fit into @width columns. */
int fitting_bytes(const char *text, int width);

#endif
