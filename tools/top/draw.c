// SPDX-License-Identifier: GPL-2.0-only
/* The screen: two lines on top, a list or a page, and one line below. */
#include <curses.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cells.h"
#include "output/text.h"
#include "pages.h"
#include "terminal.h"
#include "ui.h"

#define BODY_TOP 2
/* The pane of loads takes a quarter of a screen that is at least this high. */
#define PANE_MIN_LINES 16

struct grid {
	const struct layout *layout;
	int widths[MAX_COLUMNS];
};

static struct grid grid_of(enum tab tab, const struct row *const *rows, size_t count)
{
	struct grid grid = { .layout = layouts[tab] };

	measure_columns(grid.layout, rows, count, grid.widths);
	fit_columns(grid.layout, grid.widths, COLS);
	return grid;
}

static enum alignment alignment_of(enum column_type type)
{
	return type == COLUMN_TEXT || type == COLUMN_TREND || type == COLUMN_CLOCK ? ALIGN_LEFT :
										     ALIGN_RIGHT;
}

static void draw_heading(const struct grid *grid, int y, int sorted)
{
	terminal_style(STYLE_HEADING);
	terminal_put(y, 0, COLS, ALIGN_LEFT, "");
	for (int i = 0, x = 0; i < grid->layout->nr_columns; i++) {
		const struct column *column = &grid->layout->columns[i];

		if (!grid->widths[i])
			continue;
		terminal_style(STYLE_HEADING);
		if (i == sorted)
			attron(A_REVERSE);
		x = 1 +
		    terminal_put(y, x, grid->widths[i], alignment_of(column->type), column->title);
	}
}

static void draw_row(const struct grid *grid, int y, const struct row *row, bool chosen)
{
	terminal_style(chosen ? STYLE_CHOSEN : STYLE_PLAIN);
	terminal_put(y, 0, COLS, ALIGN_LEFT, "");
	for (int i = 0, x = 0; i < grid->layout->nr_columns; i++) {
		enum column_type type = grid->layout->columns[i].type;
		int width = grid->widths[i];
		struct figure room;

		if (!width)
			continue;
		if (type == COLUMN_TREND) {
			/* In reverse, the bars would read upside down. */
			terminal_style(STYLE_TREND);
			terminal_put(y, x, COLS, ALIGN_LEFT, "");
			terminal_put_trend(y, x, width, row->cells[i].trend);
		} else {
			terminal_put(y, x, width, alignment_of(type),
				     cell_text(type, row->cells[i], &room));
		}
		x += width + 1;
	}
}

/* A narrow list cuts names, so the chosen row's are spelled out. */
static void draw_names(const struct layout *layout, int y, const struct row *row)
{
	terminal_style(STYLE_PLAIN);
	for (int i = 0, x = terminal_say(y, 0, "> "); i < layout->nr_columns; i++) {
		const struct column *column = &layout->columns[i];
		const char *text = row->cells[i].text;

		if (column->type == COLUMN_TEXT && column->title && text && *text)
			x = 2 + terminal_say(y, x, text_of(text, NULL, 0));
	}
}

static void draw_loads_pane(const struct table *loads, int top, int bottom)
{
	size_t room = bottom - top - 1, count = loads->count < room ? loads->count : room;
	const struct row **newest = loads->rows + loads->count - count;
	struct grid grid = grid_of(TAB_LOADS, newest, count);

	draw_heading(&grid, top, -1);
	terminal_style(STYLE_PLAIN);
	if (!count)
		terminal_say(top + 1, 0, loads_layout.when_empty);
	for (int y = top + 1; count; y++)
		draw_row(&grid, y, newest[--count], false);
}

static void scroll_to_selection(struct place *place, long count, long page)
{
	if (place->first_shown > count - page)
		place->first_shown = count > page ? count - page : 0;
	if (place->first_shown <= place->selected - page)
		place->first_shown = place->selected - page + 1;
	if (place->first_shown > place->selected)
		place->first_shown = place->selected;
}

static void draw_list(struct ui *ui, int top, int bottom)
{
	const struct row **rows = listing_indented(&ui->listing, ui->frame, ui->tab);
	struct grid grid = grid_of(ui->tab, rows, ui->listing.count);
	struct place *place = &ui->places[ui->tab];
	long count = (long)ui->listing.count;

	ui->page = bottom - top > 3 ? bottom - top - 2 : 1;
	scroll_to_selection(place, count, ui->page);
	draw_heading(&grid, top, place->order.column);
	for (long i = place->first_shown; i < count && i < place->first_shown + ui->page; i++)
		draw_row(&grid, top + 1 + (int)(i - place->first_shown), rows[i],
			 i == place->selected);

	terminal_style(STYLE_PLAIN);
	if (!count)
		terminal_say(top + 1, 0,
			     ui->frame->tables[ui->tab].count ? "Nothing matches the filter." :
								grid.layout->when_empty);
	else if (bottom - top > 2)
		draw_names(grid.layout, bottom - 1, ui->listing.rows[place->selected]);
}

static void draw_body(struct ui *ui, int top, int bottom)
{
	if (ui->mode == MODE_HELP || ui->mode == MODE_DETAILS) {
		draw_page(ui, top, bottom);
	} else if (ui->tab == TAB_PROGRAMS && LINES >= PANE_MIN_LINES) {
		draw_list(ui, top, bottom - LINES / 4);
		draw_loads_pane(&ui->frame->tables[TAB_LOADS], bottom - LINES / 4, bottom);
	} else {
		draw_list(ui, top, bottom);
	}
}

static void draw_top(const struct ui *ui)
{
	const struct summary *summary = &ui->frame->summary;
	char text[160];
	int x = 0;

	for (enum tab tab = 0; tab < TABS; tab++) {
		snprintf(text, sizeof(text), " %d %s ", tab + 1, layouts[tab]->name);
		terminal_style(STYLE_TITLE);
		if (tab == ui->tab)
			attron(A_REVERSE);
		x = terminal_say(0, x, text);
	}
	terminal_style(STYLE_PLAIN);
	snprintf(text, sizeof(text), "%.8s", FIGURE(COLUMN_CLOCK, number, summary->clock_ms));
	terminal_put(0, x, COLS - x, ALIGN_RIGHT, text);
	summary_text(ui->frame, ui->tab, text, sizeof(text));
	terminal_say(1, 0, text);

	terminal_style(STYLE_ALERT);
	if (ui->paused)
		x = terminal_say(0, x + 1, "PAUSED");
	snprintf(text, sizeof(text), "%s LOST", FIGURE(COLUMN_COUNT, number, summary->lost));
	if (summary->lost)
		terminal_say(0, x + 1, text);
}

static void draw_list_keys(const struct ui *ui, int y)
{
	const struct place *place = &ui->places[ui->tab];
	const struct layout *layout = layouts[ui->tab];
	const struct column *sorted = &layout->columns[place->order.column];
	char text[80];
	int x = terminal_say(y, 0, "? help  q quit  Enter details  / filter");

	if (*place->filter) {
		terminal_style(STYLE_CHOSEN);
		x = terminal_say(y, x + 1, text_of(place->filter, NULL, 0));
		terminal_style(STYLE_PLAIN);
	}
	snprintf(text, sizeof(text), "by %s, %s  %ld/%zu", sorted->title ?: sorted->key,
		 order_rises(layout, place->order) ? "rising" : "falling",
		 ui->listing.count ? place->selected + 1 : 0, ui->listing.count);
	terminal_put(y, x + 1, COLS - x - 1, ALIGN_RIGHT, text);
}

static void draw_bottom(const struct ui *ui, int y)
{
	int x;

	terminal_style(STYLE_PLAIN);
	if (ui->mode == MODE_LIST) {
		draw_list_keys(ui, y);
	} else if (ui->mode == MODE_FILTER) {
		x = terminal_say(y, 0, "Filter (Enter keeps, Esc clears): ");
		x = terminal_say(y, x, text_of(ui->places[ui->tab].filter, NULL, 0));
		terminal_style(STYLE_CHOSEN);
		terminal_say(y, x, " ");
	} else {
		x = terminal_say(y, 0, "Esc back  Up, Down scroll");
		terminal_style(STYLE_ALERT);
		if (ui->mode == MODE_DETAILS && ui->gone)
			terminal_say(y, x + 2, "It has gone; these were its last figures.");
	}
}

void ui_draw(struct ui *ui)
{
	/* What drawing puts into the frame's memory is given back, or a pause would pile it up. */
	void *mark = obstack_alloc(&ui->frame->memory, 1);

	terminal_style(STYLE_PLAIN);
	erase();
	draw_top(ui);
	if (LINES > BODY_TOP + 2) {
		draw_body(ui, BODY_TOP, LINES - 1);
		draw_bottom(ui, LINES - 1);
	}
	refresh();
	obstack_free(&ui->frame->memory, mark);
}
