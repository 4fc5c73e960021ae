// SPDX-License-Identifier: GPL-2.0-only
/* One line for each stack, as flame graph tools read it. */
#include <stdlib.h>

#include "format.h"
#include "output/text.h"

static bool write_folded(struct report *report, struct out *out)
{
	const char **captions = NULL;
	struct set texts = {};
	size_t capacity = 0;

	grow(&captions, &capacity, report->sites.count, sizeof(*captions));
	for (size_t i = 0; i < report->sites.count; i++)
		captions[i] = set_text(&texts, text_of(site_caption(report->sites.all[i]), ";", 0));

	sort_by_name(report);
	for (size_t i = 0; i < report->entries.count; i++) {
		const struct entry *entry = report->entries.all[i];

		out_string(out, text_of(entry->key.comm, ";", 0));
		for (uint32_t depth = 0; depth < entry->key.depth; depth++) {
			out_char(out, ';');
			out_string(out, captions[entry->key.sites[depth]]);
			if (site_at(report, entry, depth)->key.kernel)
				out_string(out, "_[k]");
		}
		out_char(out, ' ');
		out_number(out, report->recording->in_time ? (entry->weight + 500) / 1000 :
							     entry->weight);
		out_char(out, '\n');
	}
	set_release(&texts);
	free(captions);
	return true;
}

static const struct report_format folded = {
	.name = "folded",
	.endings = (const char *const[]){ ".folded", ".collapsed", NULL },
	.write = write_folded,
};
FORMAT(folded);
