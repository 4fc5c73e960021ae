// SPDX-License-Identifier: GPL-2.0-only
/* Without a terminal, each interval is a few tables or a line of JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cells.h"
#include "command.h"
#include "options.h"
#include "output/json.h"
#include "output/text.h"
#include "run.h"

/* One long name must not push all other rows apart. */
#define MAX_PADDED 48

struct batch {
	const struct top_options *options;
	struct sbmon *mon;
	struct out *out;
	struct json json;
	uint64_t shown;
};

static void print_line(struct out *out, const struct layout *layout, const int *widths,
		       const struct row *row)
{
	int owed = 0; /* spaces that are written only if something follows */

	for (int i = 0; i < layout->nr_columns; i++) {
		const struct column *column = &layout->columns[i];
		struct figure room;
		const char *text;
		int padding;

		if (!column_is_sortable(column))
			continue;
		text = row ? cell_text(column->type, row->cells[i], &room) : column->title;
		text = *text ? text : "-";
		padding = (widths[i] < MAX_PADDED ? widths[i] : MAX_PADDED) - text_width(text);
		padding = padding > 0 ? padding : 0;
		out_spaces(out, column->type == COLUMN_TEXT ? owed : owed + padding);
		out_string(out, text);
		owed = column->type == COLUMN_TEXT ? 2 + padding : 2;
	}
	out_char(out, '\n');
}

static void print_table(struct out *out, const struct frame *frame, enum tab tab,
			const struct listing *listing)
{
	int widths[MAX_COLUMNS];
	char summary[160];

	summary_text(frame, tab, summary, sizeof(summary));
	out_printf(out, "%s  %s", FIGURE(COLUMN_CLOCK, number, frame->summary.clock_ms), summary);
	if (frame->summary.lost)
		out_printf(out, "; %" PRIu64 " lost so far", frame->summary.lost);
	out_char(out, '\n');

	measure_columns(layouts[tab], listing->rows, listing->count, widths);
	if (listing->count)
		print_line(out, layouts[tab], widths, NULL);
	for (size_t i = 0; i < listing->count; i++)
		print_line(out, layouts[tab], widths, listing->rows[i]);
	out_char(out, '\n');
}

static void json_holders(struct json *json, const char *key, const struct holders *holders)
{
	json_open(json, key, '[');
	for (uint32_t i = 0; i < holders->count; i++) {
		json_open(json, NULL, '{');
		if (holders->all[i].pid > 0)
			json_number(json, "pid", holders->all[i].pid);
		else
			json_null(json, "pid");
		json_string(json, "comm", holders->all[i].comm);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void json_attachments(struct json *json, const char *key, const struct attachments *list)
{
	json_open(json, key, '[');
	for (uint32_t i = 0; i < list->count; i++) {
		json_open(json, NULL, '{');
		json_string(json, "kind", list->all[i].kind);
		json_string(json, "target", *list->all[i].target ? list->all[i].target : NULL);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void json_real(struct json *json, const char *key, double value)
{
	json_key(json, key);
	/* Most are zero, and printf is slow. */
	if (value == 0)
		out_char(json->out, '0');
	else
		out_printf(json->out, "%.6g", value);
}

static void json_cell(struct json *json, const struct column *column, union cell cell)
{
	if (!cell_is_known(column->type, cell))
		json_null(json, column->key);
	else if (column->type == COLUMN_TEXT)
		json_string(json, column->key, cell.text);
	else if (column->type == COLUMN_FLAG)
		json_bool(json, column->key, cell.number);
	else if (column->type == COLUMN_RATE || column->type == COLUMN_PERCENT)
		json_real(json, column->key, cell.real);
	else if (column->type == COLUMN_HOLDERS)
		json_holders(json, column->key, cell.holders);
	else if (column->type == COLUMN_ATTACHMENTS)
		json_attachments(json, column->key, cell.attachments);
	else
		json_number(json, column->key, cell.number);
}

static void json_table(struct json *json, const struct layout *layout,
		       const struct listing *listing)
{
	json_open(json, layout->name, '[');
	for (size_t i = 0; i < listing->count; i++) {
		json_open(json, NULL, '{');
		for (int column = 0; column < layout->nr_columns; column++)
			if (layout->columns[column].key)
				json_cell(json, &layout->columns[column],
					  listing->rows[i]->cells[column]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void json_summary(struct json *json, const struct summary *summary, unsigned int tabs)
{
	json_number(json, "time_ns", summary->time_ns);
	json_number(json, "interval_ns", summary->interval_ns);
	json_number(json, "lost", summary->lost);
	json_number(json, "loaded", summary->loads);
	json_number(json, "unloaded", summary->unloads);
	if (!(tabs & 1 << TAB_PROGRAMS))
		return;
	json_number(json, "map_bytes", summary->map_bytes);
	json_number(json, "own_run_ns", summary->own_run_ns);
}

static void print_frame(struct batch *batch, struct frame *frame)
{
	const struct top_options *options = batch->options;

	if (options->json) {
		json_open(&batch->json, NULL, '{');
		json_summary(&batch->json, &frame->summary, options->tabs);
	}
	for (enum tab tab = 0; tab < TABS; tab++) {
		struct listing listing;

		if (!(options->tabs & 1 << tab))
			continue;
		listing = listing_of(frame, tab, options->orders[tab], options->filter);
		if (options->json)
			json_table(&batch->json, layouts[tab], &listing);
		else
			print_table(batch->out, frame, tab, &listing);
	}
	if (options->json) {
		json_close(&batch->json, '}');
		json_end_line(&batch->json);
	}
}

static int publish(struct frame *frame, void *context)
{
	struct batch *batch = context;
	uint64_t wanted = batch->options->intervals;

	/* More may come before a request to stop takes effect. */
	if (!wanted || batch->shown < wanted)
		print_frame(batch, frame);
	frame_free(frame);
	if (++batch->shown == wanted)
		sbmon_request_stop(batch->mon);
	return out_flush(batch->out);
}

int batch_run(struct sbmon *mon, struct model *model, const struct top_options *options)
{
	struct batch batch = { .options = options,
			       .mon = mon,
			       .out = out_open(NULL, STDOUT_FILENO, 0) };
	int status = EXIT_FAILURE;

	if (!batch.out)
		return EXIT_FAILURE;
	if (json_init(&batch.json, batch.out)) {
		model->publish = publish;
		model->context = &batch;
		status = run_start(mon) ?: run_wait(mon);
		json_release(&batch.json);
	}
	if (!status && options->input && !batch.shown) {
		complain("%s holds no interval: make one with sbmon top --save", options->input);
		status = EXIT_FAILURE;
	}
	return out_close(batch.out) == -ECANCELED ? EXIT_FAILURE : status;
}
