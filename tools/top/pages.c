// SPDX-License-Identifier: GPL-2.0-only
/* Pages of labelled lines, which scroll. */
#include <curses.h>
#include <string.h>

#include "cells.h"
#include "output/text.h"
#include "pages.h"
#include "terminal.h"

#define LABEL_WIDTH 19

struct page {
	struct frame *frame;
	long y; /* of the next line, which may be off the screen */
	int top, bottom;
};

static const char *const help[][2] = {
	{ "1-4, Tab", "Programs, cgroups, processes, recent loads" },
	{ "Up, Down, j, k", "Choose a row; also PgUp, PgDn, Home and End" },
	{ "Enter", "All that is known of the chosen row" },
	{ "Left, Right, <, >", "Sort by another column" },
	{ "r", "Reverse the order" },
	{ "/", "Filter by a name, a path or an id; Esc clears" },
	{ "p, Space", "Pause the screen; counting goes on" },
	{ "q", "Go back, or quit" },
	{ "", "" },
	{ "OWNER", "Who holds the program, or else who loaded it" },
	{ "ATTACHED", "Its hook, cgroup, device, socket or map; +N others" },
	{ "MAPS", "The memory of its maps, which others may share" },
	{ "RUN/S, MEAN", "Runs a second, and the mean time of one" },
	{ "CPU%", "The share of one CPU in the last interval" },
	{ "TREND", "Recent CPU%, on a scale of its own in each row" },
	{ "TIME", "CPU time since top started" },
	{ "LIVED", "From a program's load to its unload" },
	{ "LOST", "Records that were missed, so the lists may have gaps" },
};

/* Starts a line. Returns where it is, or -1 if it is not to be seen. */
static int start_line(struct page *page, const char *label)
{
	long y = page->y++;

	if (y < page->top || y >= page->bottom)
		return -1;
	terminal_style(STYLE_TITLE);
	terminal_say((int)y, 0, label);
	terminal_style(STYLE_PLAIN);
	return (int)y;
}

/* Long text goes on in the next lines. */
static void add_text(struct page *page, const char *label, const char *text)
{
	int width = COLS - LABEL_WIDTH > 2 ? COLS - LABEL_WIDTH : 2;

	do {
		int size = fitting_bytes(text, width), y = start_line(page, label);

		if (y >= 0)
			terminal_say(y, LABEL_WIDTH,
				     obstack_copy0(&page->frame->memory, text, size));
		text += size;
		label = "";
	} while (*text);
}

static void add_holders(struct page *page, const char *label, const struct holders *holders)
{
	for (uint32_t i = 0; i < holders->count; i++) {
		const struct sbmon_holder *holder = &holders->all[i];
		const char *name = frame_process(page->frame, holder->comm, holder->pid, 0);

		add_text(page, i ? "" : label, text_of(name ?: "-", NULL, 0));
	}
	if (!holders->count)
		add_text(page, label, "-");
}

static void add_attachments(struct page *page, const char *label, const struct attachments *list)
{
	struct obstack *memory = &page->frame->memory;

	for (uint32_t i = 0; i < list->count; i++) {
		obstack_printf(memory, "%s %s%c", list->all[i].kind, list->all[i].target, '\0');
		add_text(page, i ? "" : label, text_of(obstack_finish(memory), NULL, 0));
	}
	if (!list->count)
		add_text(page, label, "-");
}

static void add_trend(struct page *page, const char *label, const float *trend)
{
	int y = start_line(page, label);

	terminal_style(STYLE_TREND);
	if (y >= 0)
		terminal_put_trend(y, LABEL_WIDTH, TREND_LENGTH, trend);
}

static void add_cell(struct page *page, const struct column *column, union cell cell)
{
	struct figure room;

	if (column->type == COLUMN_HOLDERS)
		add_holders(page, column->label, cell.holders);
	else if (column->type == COLUMN_ATTACHMENTS)
		add_attachments(page, column->label, cell.attachments);
	else if (column->type == COLUMN_TREND)
		add_trend(page, column->label, cell.trend);
	else if (column->type != COLUMN_TEXT || !cell.text || *cell.text)
		add_text(page, column->label, cell_text(column->type, cell, &room));
}

static void add_all(struct page *page, const struct ui *ui)
{
	const struct layout *layout = layouts[ui->tab];
	const struct row *row;

	if (ui->mode == MODE_HELP) {
		for (size_t i = 0; i < sizeof(help) / sizeof(*help); i++)
			add_text(page, help[i][0], help[i][1]);
		return;
	}
	row = ui->listing.rows[ui->places[ui->tab].selected];
	for (int i = 0; i < layout->nr_columns; i++)
		if (layout->columns[i].label)
			add_cell(page, &layout->columns[i], row->cells[i]);
}

void draw_page(struct ui *ui, int top, int bottom)
{
	/* A page without room only counts its lines. */
	struct page page = { .frame = ui->frame };

	add_all(&page, ui);
	ui->page = bottom - top - 1;
	if (ui->scroll > page.y - ui->page)
		ui->scroll = page.y - ui->page;
	if (ui->scroll < 0)
		ui->scroll = 0;
	page = (struct page){ ui->frame, top + 1 - ui->scroll, top + 1, bottom };
	add_all(&page, ui);
}
