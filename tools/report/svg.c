// SPDX-License-Identifier: GPL-2.0-only
/*
 * A flame graph. It is whole as a picture; its script only adds zoom and search.
 * It grows downwards, so that one deep stack does not push the rest out of sight.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "format.h"
#include "output/text.h"

#define ROW 17
#define TOP 80
#define BOTTOM 10
/* As parts of the whole width. Narrower boxes are left out, or get their caption on zooming. */
#define NARROWEST_BOX 20000
#define NARROWEST_CAPTION 100

/* Below the root come the threads' names, then their states, and then the frames. */
enum {
	LEVEL_ROOT,
	LEVEL_COMM,
	LEVEL_STATE,
	LEVEL_FRAMES
};

extern const char flame_script[], flame_style[];
#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")
EMBED(flame_script, "tools/report/flame.js");
EMBED(flame_style, "tools/report/flame.css");

struct box {
	const struct entry *entry; /* one of those that pass through it */
	uint32_t level;
	uint64_t start, weight;
};

struct graph {
	const struct report *report;
	struct box *boxes;
	size_t count, capacity;
	uint64_t *starts; /* of the boxes that are open, by level */
	size_t starts_capacity;
	uint32_t levels;
	uint32_t states; /* a bit for each that occurs */
};

static uint32_t shared_levels(const struct entry *a, const struct entry *b)
{
	uint32_t depth = 0;

	if (a->key.comm != b->key.comm)
		return LEVEL_COMM;
	if (a->key.state != b->key.state)
		return LEVEL_STATE;
	while (depth < MIN(a->key.depth, b->key.depth) &&
	       a->key.sites[depth] == b->key.sites[depth])
		depth++;
	return LEVEL_FRAMES + depth;
}

static void close_box(struct graph *graph, const struct entry *entry, uint32_t level, uint64_t end)
{
	uint64_t start = graph->starts[level];

	if (end - start <= graph->report->weight / NARROWEST_BOX)
		return;
	grow(&graph->boxes, &graph->capacity, graph->count + 1, sizeof(*graph->boxes));
	graph->boxes[graph->count++] = (struct box){ entry, level, start, end - start };
	graph->levels = MAX(graph->levels, level + 1);
}

/* The entries are sorted, so a box spans a run of them. */
static void lay_out(struct graph *graph)
{
	const struct set *entries = &graph->report->entries;
	uint32_t open = 0;
	uint64_t at = 0;

	for (size_t i = 0; i < entries->count; i++) {
		const struct entry *entry = entries->all[i];
		uint32_t levels = LEVEL_FRAMES + entry->key.depth;
		uint32_t kept =
			i + 1 < entries->count ? shared_levels(entry, entries->all[i + 1]) : 0;

		grow(&graph->starts, &graph->starts_capacity, levels, sizeof(*graph->starts));
		while (open < levels)
			graph->starts[open++] = at;
		at += entry->weight;
		while (open > kept)
			close_box(graph, entry, --open, at);
		graph->states |= 1U << entry->key.state;
	}
}

static void out_xml(struct out *out, const char *name)
{
	for (const char *text = text_of(name, NULL, 0); *text; text++) {
		size_t plain = strcspn(text, "<>&");

		out_bytes(out, text, plain);
		text += plain;
		if (!*text)
			break;
		out_string(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
	}
}

/* As a percentage with six decimals. printf() would take most of the time. */
static void out_share(struct out *out, uint64_t part, uint64_t whole)
{
	uint64_t share = (unsigned __int128)part * 100000000 / whole;

	out_number(out, share / 1000000);
	out_char(out, '.');
	out_padded(out, share % 1000000, 6, '0');
	out_char(out, '%');
}

static const char *caption_of(const struct report *report, const struct box *box)
{
	switch (box->level) {
	case LEVEL_ROOT:
		return "all";
	case LEVEL_COMM:
		return box->entry->key.comm;
	case LEVEL_STATE:
		return state_name(box->entry->key.state);
	default:
		return site_caption(site_at(report, box->entry, box->level - LEVEL_FRAMES));
	}
}

static void write_box(const struct report *report, const struct box *box, struct out *out)
{
	const char *caption = caption_of(report, box);

	out_string(out, "<svg class=\"");
	out_string(out, box->level < LEVEL_STATE ? "group" : state_name(box->entry->key.state));
	if (box->level >= LEVEL_FRAMES &&
	    site_at(report, box->entry, box->level - LEVEL_FRAMES)->key.kernel)
		out_string(out, " kernel");
	out_string(out, "\" x=\"");
	out_share(out, box->start, report->weight);
	out_string(out, "\" width=\"");
	out_share(out, box->weight, report->weight);
	out_printf(out, "\" y=\"%u\" height=\"%u\"><title>", TOP + box->level * ROW, ROW - 1);
	out_xml(out, caption);
	out_char(out, '\n');
	out_weight(out, report, box->weight);
	out_printf(out, ", %.2f%%</title>", percent(box->weight, report->weight));
	out_string(out, "<rect width=\"100%\" height=\"100%\"/>");
	if (box->weight >= report->weight / NARROWEST_CAPTION) {
		out_string(out, "<text x=\"3\" y=\"12\">");
		out_xml(out, caption);
		out_string(out, "</text>");
	}
	out_string(out, "</svg>\n");
}

static void write_legend(const struct graph *graph, struct out *out)
{
	const size_t swatch = 16, letter = 7, gap = 14;
	size_t x = 10;

	for (int state = 0; state < STATES; state++) {
		const char *name = state_name(state);

		if (!(graph->states & 1U << state))
			continue;
		out_printf(
			out,
			"<g class=\"%s\"><rect x=\"%zu\" y=\"38\" width=\"12\" height=\"12\"/><text x=\"%zu\" y=\"48\">%s</text></g>\n",
			name, x, x + swatch, name);
		x += swatch + letter * strlen(name) + gap;
	}
	out_printf(out, "<text class=\"hint\" x=\"%zu\" y=\"48\">darker: in the kernel</text>\n",
		   x);
}

static void write_head(const struct graph *graph, struct out *out)
{
	const struct report *report = graph->report;
	uint32_t height = TOP + graph->levels * ROW + BOTTOM;

	out_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n<style>",
		height);
	out_string(out, flame_style);
	out_string(
		out,
		"</style>\n<rect id=\"paper\" width=\"100%\" height=\"100%\"/>\n<text id=\"heading\" x=\"10\" y=\"24\">");
	out_weight(out, report, report->weight);
	out_char(out, ' ');
	out_xml(out, report->recording->in_time ? "of thread time" : report->recording->unit);
	out_string(out, "</text>\n");
	write_legend(graph, out);
	out_string(out, "<text id=\"details\" class=\"hint\" x=\"10\" y=\"70\"/>\n");
}

static bool write_svg(struct report *report, struct out *out)
{
	struct graph graph = { .report = report };

	sort_by_name(report);
	if (report->weight)
		lay_out(&graph);
	write_head(&graph, out);
	out_string(out, "<svg id=\"boxes\" x=\"0.8%\" width=\"98.4%\">\n");
	for (size_t i = 0; i < graph.count; i++)
		write_box(report, &graph.boxes[i], out);
	out_string(out, "</svg>\n<script><![CDATA[\n");
	out_string(out, flame_script);
	out_string(out, "]]></script>\n</svg>\n");
	free(graph.boxes);
	free(graph.starts);
	return true;
}

static const struct report_format svg = {
	.name = "svg",
	.endings = (const char *const[]){ ".svg", NULL },
	.details = DETAIL_STATES,
	.write = write_svg,
};
FORMAT(svg);
