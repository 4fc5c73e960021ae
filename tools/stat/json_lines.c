// SPDX-License-Identifier: GPL-2.0-only
/* perf's JSON lines, down to the blanks and the quoted numbers, which scripts match. */
#include <inttypes.h>

#include "format.h"

static void put_name(struct printer *printer, const char *key, const char *name)
{
	out_char(printer->out, '"');
	out_string(printer->out, key);
	out_string(printer->out, "\" : ");
	json_quote(&printer->json, name);
	out_string(printer->out, ", ");
}

static void json_line(struct printer *printer, const struct line *line)
{
	struct out *out = printer->out;

	out_char(out, '{');
	if (line->time)
		out_printf(out, "\"interval\" : %s, ", line->time);
	if (line->cpu >= 0)
		out_printf(out, "\"cpu\" : \"%d\", ", line->cpu);
	if (line->task)
		put_name(printer, "thread", line->task);
	if (line->absence)
		put_name(printer, "counter-value", line->absence);
	else
		out_printf(out, "\"counter-value\" : \"%f\", ", line->value);
	put_name(printer, "unit", line->counter->unit);
	put_name(printer, "event", line->counter->name);
	if (line->cgroup)
		put_name(printer, "cgroup", line->cgroup);
	if (line->repeated)
		out_printf(out, "\"variance\" : %.2f, ", line->noise);
	out_printf(out, "\"event-runtime\" : %" PRIu64 ", \"pcnt-running\" : %.2f, ",
		   line->running_ns, line->running);
	out_printf(out, "\"metric-value\" : \"%f\", \"metric-unit\" : \"%s\"}\n",
		   line->metric.value, line->metric.unit ?: "");
}

const struct stat_format stat_json = { .line = json_line };
