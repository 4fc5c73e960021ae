// SPDX-License-Identifier: GPL-2.0-only
/* What the keys do. */
#include <curses.h>
#include <limits.h>
#include <string.h>

#include "ui.h"

#define CONTROL(letter) ((letter)&0x1f)
#define ESCAPE 0x1b
#define DELETE 0x7f
#define FAR (LONG_MAX / 2)

static long index_of(const struct row *const *rows, size_t count, uint64_t key)
{
	for (size_t i = 0; i < count; i++)
		if (rows[i]->key == key)
			return (long)i;
	return -1;
}

static void select_row(struct ui *ui, long index)
{
	struct place *place = &ui->places[ui->tab];
	long last = (long)ui->listing.count - 1;

	index = index < last ? index : last;
	place->selected = index > 0 ? index : 0;
	if (ui->listing.count)
		place->key = ui->listing.rows[place->selected]->key;
}

static void relist(struct ui *ui)
{
	struct place *place = &ui->places[ui->tab];
	long found = -1;

	ui->listing = listing_of(ui->frame, ui->tab, place->order, place->filter);
	if (place->follows || ui->mode == MODE_DETAILS)
		found = index_of(ui->listing.rows, ui->listing.count, place->key);
	select_row(ui, found < 0 ? place->selected : found);
}

static bool lists_selection(const struct ui *ui, struct frame *frame)
{
	const struct place *place = &ui->places[ui->tab];
	struct listing listing = listing_of(frame, ui->tab, place->order, place->filter);

	return index_of(listing.rows, listing.count, place->key) >= 0;
}

void ui_show(struct ui *ui, struct frame *frame)
{
	/* The details of something short-lived stay until they have been read. */
	ui->gone = ui->mode == MODE_DETAILS && !lists_selection(ui, frame);
	if (ui->gone) {
		frame_free(frame);
		return;
	}
	frame_free(ui->frame);
	ui->frame = frame;
	relist(ui);
}

/* Another order or filter starts at the top. */
static void start_over(struct ui *ui)
{
	struct place *place = &ui->places[ui->tab];

	place->selected = 0;
	place->follows = false;
	relist(ui);
}

static void switch_tab(struct ui *ui, int tab)
{
	ui->tab = (tab + TABS) % TABS;
	ui->mode = MODE_LIST;
	relist(ui);
}

static void sort_by_next(struct ui *ui, int step)
{
	const struct layout *layout = layouts[ui->tab];
	struct order *order = &ui->places[ui->tab].order;

	do
		order->column = (order->column + step + layout->nr_columns) % layout->nr_columns;
	while (!column_is_sortable(&layout->columns[order->column]));
	order->reversed = false;
	start_over(ui);
}

/* How many lines a key moves by; 0 if it is no such key. */
static long movement(const struct ui *ui, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -ui->page;
	case KEY_NPAGE:
		return ui->page;
	case KEY_HOME:
	case 'g':
		return -FAR;
	case KEY_END:
	case 'G':
		return FAR;
	default:
		return 0;
	}
}

static bool is_enter(int key)
{
	return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static void open_page(struct ui *ui, enum mode mode)
{
	ui->mode = mode;
	ui->scroll = 0;
	ui->gone = false;
}

static void press_in_filter(struct ui *ui, int key)
{
	char *filter = ui->places[ui->tab].filter;
	size_t length = strlen(filter);

	if (key == ESCAPE || key == CONTROL('u')) {
		length = 0;
	} else if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
		while (length && (filter[--length] & 0xc0) == 0x80)
			continue;
	} else if (key >= ' ' && key <= UCHAR_MAX && length < FILTER_SIZE - 1) {
		filter[length++] = (char)key;
	}
	filter[length] = '\0';
	if (key == ESCAPE || is_enter(key))
		ui->mode = MODE_LIST;
	start_over(ui);
}

static void press_in_page(struct ui *ui, int key)
{
	long lines = movement(ui, key);

	/* Drawing knows where the page ends, and brings this back. */
	if (lines)
		ui->scroll = lines == FAR || lines == -FAR ? lines : ui->scroll + lines;
	else if (ui->mode == MODE_HELP || key == ESCAPE || key == 'q' || is_enter(key))
		ui->mode = MODE_LIST;
}

static void press_in_list(struct ui *ui, int key)
{
	struct place *place = &ui->places[ui->tab];
	long lines = movement(ui, key);

	if (lines) {
		select_row(ui, place->selected + lines);
		place->follows = lines != -FAR;
	} else if (key == '<' || key == KEY_LEFT) {
		sort_by_next(ui, -1);
	} else if (key == '>' || key == KEY_RIGHT || key == 's') {
		sort_by_next(ui, 1);
	} else if (key == 'r') {
		place->order.reversed = !place->order.reversed;
		start_over(ui);
	} else if (key == '/' || key == 'f') {
		ui->mode = MODE_FILTER;
	} else if (key == ESCAPE) {
		*place->filter = '\0';
		start_over(ui);
	} else if (is_enter(key) && ui->listing.count) {
		open_page(ui, MODE_DETAILS);
	} else if (key == 'q' || key == 'Q' || key == KEY_F(10)) {
		ui->quit = true;
	}
}

void ui_press(struct ui *ui, int key)
{
	if (key == KEY_RESIZE)
		return;
	if (key == CONTROL('l'))
		clearok(curscr, true);
	else if (ui->mode == MODE_FILTER)
		press_in_filter(ui, key);
	else if (key >= '1' && key < '1' + TABS)
		switch_tab(ui, key - '1');
	else if (key == '\t' || key == KEY_BTAB)
		switch_tab(ui, (int)ui->tab + (key == '\t' ? 1 : -1));
	else if (ui->mode != MODE_HELP && (key == 'p' || key == ' '))
		ui->paused = !ui->paused;
	else if (ui->mode != MODE_HELP && (key == '?' || key == 'h' || key == KEY_F(1)))
		open_page(ui, MODE_HELP);
	else if (ui->mode == MODE_LIST)
		press_in_list(ui, key);
	else
		press_in_page(ui, key);
}
