/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TOOLS_TOP_PAGES_H
#define TOOLS_TOP_PAGES_H

#include "ui.h"

/* Draws the help, or the details of the chosen row, on the lines from @top up to @bottom. */
void draw_page(struct ui *ui, int top, int bottom);

#endif
