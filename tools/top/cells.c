// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cells.h"
#include "output/text.h"

#define MIN_TEXT_WIDTH 4

/* Each list of units ends with a NULL name. */
struct unit {
	const char *name;
	double size; /* in the unit before it */
};

static const struct unit counts[] = { { "", 1 },    { "k", 1e3 }, { "M", 1e3 },
				      { "G", 1e3 }, { "T", 1e3 }, {} };
static const struct unit bytes[] = { { "", 1 },	    { "K", 1024 }, { "M", 1024 },
				     { "G", 1024 }, { "T", 1024 }, {} };
static const struct unit times[] = { { "ns", 1 }, { "us", 1e3 }, { "ms", 1e3 }, { "s", 1e3 },
				     { "m", 60 }, { "h", 60 },	 { "d", 24 },	{} };
static const struct unit *const ages = &times[3];

/* Writes @number with a point before its last @decimals digits. printf would be most of our work.
 */
static struct figure decimal(uint64_t number, int decimals, const char *unit)
{
	char digits[24], *first = digits + sizeof(digits);
	struct figure figure;

	*--first = '\0';
	for (int place = 0; number || place <= decimals; place++, number /= 10) {
		if (place && place == decimals)
			*--first = '.';
		*--first = (char)('0' + number % 10);
	}
	stpcpy(stpcpy(figure.text, first), unit);
	return figure;
}

static struct figure rounded(double value, int decimals, const char *unit)
{
	static const double factors[] = { 1, 10, 100 };

	value = value * factors[decimals] + 0.5;
	return decimal(value < (double)UINT64_MAX ? (uint64_t)value : UINT64_MAX, decimals, unit);
}

static struct figure scaled(double value, const struct unit *unit, bool whole)
{
	/* Before rounding can make four digits, or twice the next unit. */
	while (unit[1].name && (value >= 999.5 || value >= 2 * unit[1].size)) {
		value /= (++unit)->size;
		whole = false;
	}
	return rounded(value, !whole && value > 0 && value < 9.95, unit->name);
}

bool cell_is_known(enum column_type type, union cell cell)
{
	if (type == COLUMN_TEXT)
		return cell.text;
	if (type == COLUMN_RATE || type == COLUMN_PERCENT)
		return !isnan(cell.real);
	return type >= COLUMN_TREND || cell.number != UNKNOWN;
}

struct figure figure_of(enum column_type type, union cell cell)
{
	struct figure figure = { "-" };
	unsigned int ms = cell.number;

	if (!cell_is_known(type, cell))
		return figure;
	switch (type) {
	case COLUMN_COUNT:
		return scaled((double)cell.number, counts, true);
	case COLUMN_BYTES:
		return scaled((double)cell.number, bytes, true);
	case COLUMN_NS:
		return scaled((double)cell.number, times, true);
	case COLUMN_AGE:
		return scaled((double)cell.number / 1e9, ages, false);
	case COLUMN_RATE:
		return scaled(cell.real, counts, false);
	case COLUMN_PERCENT:
		return rounded(cell.real, (cell.real < 99.95) + (cell.real < 9.995), "");
	case COLUMN_CLOCK:
		snprintf(figure.text, sizeof(figure.text), "%02u:%02u:%02u.%03u", ms / 3600000,
			 ms / 60000 % 60, ms / 1000 % 60, ms % 1000);
		return figure;
	default:
		return decimal(cell.number, 0, "");
	}
}

const char *cell_text(enum column_type type, union cell cell, struct figure *room)
{
	if (type == COLUMN_TEXT)
		return cell.text ? text_of(cell.text, NULL, 0) : "-";
	*room = figure_of(type, cell);
	return room->text;
}

void summary_text(const struct frame *frame, enum tab tab, char *text, size_t size)
{
	const struct summary *summary = &frame->summary;
	uint64_t interval = summary->interval_ns;
	size_t count = frame->tables[tab].count;

	if (tab == TAB_PROGRAMS)
		snprintf(text, size,
			 "%zu program%s: %s%% of a CPU, %s runs/s, %s in maps; top's own: %s%%",
			 count, plural(count),
			 FIGURE(COLUMN_PERCENT, real, percent_of(summary->run_ns, interval)),
			 FIGURE(COLUMN_RATE, real, per_second(summary->runs, interval)),
			 FIGURE(COLUMN_BYTES, number, summary->map_bytes),
			 FIGURE(COLUMN_PERCENT, real, percent_of(summary->own_run_ns, interval)));
	else if (tab == TAB_LOADS)
		snprintf(text, size,
			 "%" PRIu64 " loaded and %" PRIu64 " unloaded in this interval%s",
			 summary->loads, summary->unloads,
			 summary->loads + summary->unloads > count ? "; the newest are listed" :
								     "");
	else if (tab == TAB_CGROUPS)
		snprintf(text, size, "%zu cgroup%s, each with its descendants", count,
			 plural(count));
	else
		snprintf(text, size, "%zu process%s; those asleep since the start are left out",
			 count, count == 1 ? "" : "es");
}

static int larger(int a, int b)
{
	return a > b ? a : b;
}

static int measure(const struct column *column, int index, const struct row *const *rows,
		   size_t count)
{
	int width = (int)strlen(column->title);
	uint64_t highest = 0;
	struct figure room;

	if (column->type == COLUMN_TEXT) {
		for (size_t i = 0; i < count; i++) {
			const char *text = cell_text(COLUMN_TEXT, rows[i]->cells[index], &room);

			/* No character takes more columns than bytes. */
			if ((int)strlen(text) > width)
				width = larger(width, text_width(text));
		}
		return width;
	}
	for (size_t i = 0; column->type == COLUMN_ID && i < count; i++)
		if (rows[i]->cells[index].number != UNKNOWN &&
		    rows[i]->cells[index].number > highest)
			highest = rows[i]->cells[index].number;
	return larger(column->width, (int)strlen(FIGURE(COLUMN_ID, number, highest)));
}

void measure_columns(const struct layout *layout, const struct row *const *rows, size_t count,
		     int *widths)
{
	for (int i = 0; i < layout->nr_columns; i++)
		widths[i] =
			layout->columns[i].title ? measure(&layout->columns[i], i, rows, count) : 0;
}

/* The text column that has most beyond its share; -1 if none can give. */
static int most_spacious(const struct layout *layout, const int *widths)
{
	const struct column *columns = layout->columns;
	int found = -1;

	for (int i = 0; i < layout->nr_columns; i++) {
		if (columns[i].type != COLUMN_TEXT || widths[i] <= MIN_TEXT_WIDTH)
			continue;
		if (found < 0 ||
		    widths[i] * columns[found].width > widths[found] * columns[i].width)
			found = i;
	}
	return found;
}

void fit_columns(const struct layout *layout, int *widths, int room)
{
	int spare = room + 1, column;

	for (int i = 0; i < layout->nr_columns; i++) {
		widths[i] = widths[i] < room ? widths[i] : room;
		spare -= widths[i] ? widths[i] + 1 : 0;
	}
	for (; spare < 0 && (column = most_spacious(layout, widths)) >= 0; spare++)
		widths[column]--;
	for (int i = 0; spare > 0 && i < layout->nr_columns; i++)
		if (layout->columns[i].type == COLUMN_TREND)
			widths[i] =
				widths[i] + spare < TREND_LENGTH ? widths[i] + spare : TREND_LENGTH;
}
