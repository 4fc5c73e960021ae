// SPDX-License-Identifier: GPL-2.0-only
/* perf's columns for -x. Scripts split them without regard to quotes, so names are escaped. */
#include <inttypes.h>

#include "format.h"
#include "output/text.h"

static void put_name(struct printer *printer, const char *name)
{
	const char *separator = printer->separator;
	const char *also = strstr(name, separator) ? separator : NULL;

	/* These would open a quoted field, or a spreadsheet's formula. */
	if (*name && strchr("\"=+-@", *name))
		out_printf(printer->out, "\\x%02x", *name++);
	out_string(printer->out, text_of(name, also, 0));
	out_string(printer->out, separator);
}

/* Programs add up the rows, and rounding would take much from those of brief threads. */
static int decimals_of(const struct line *line)
{
	return line->decimals && line->value > 0 && line->value < 0.1 ? 4 : line->decimals;
}

static void csv_line(struct printer *printer, const struct line *line)
{
	const char *separator = printer->separator;
	struct out *out = printer->out;

	if (line->time || printer->intervals)
		out_printf(out, "%s%s", line->time ?: "summary", separator);
	if (line->cpu >= 0)
		out_printf(out, "CPU%d%s", line->cpu, separator);
	if (line->task)
		put_name(printer, line->task);
	if (line->absence)
		out_printf(out, "%s%s", line->absence, separator);
	else
		out_printf(out, "%.*f%s", decimals_of(line), line->value, separator);
	put_name(printer, line->counter->unit);
	put_name(printer, line->counter->name);
	if (line->cgroup)
		put_name(printer, line->cgroup);
	if (line->repeated)
		out_printf(out, "%.2f%%%s", line->noise, separator);
	out_printf(out, "%" PRIu64 "%s%.2f%s", line->running_ns, separator, line->running,
		   separator);
	if (line->metric.unit)
		out_printf(out, "%.*f", line->metric.decimals, line->metric.value);
	out_printf(out, "%s%s\n", separator, line->metric.unit ?: "");
}

const struct stat_format stat_csv = { .dated = true, .line = csv_line };
