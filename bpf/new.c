// SPDX-License-Identifier: GPL-2.0-only
/* A handle with its source, and the producers that every live run has. */
#include "filter/filter.h"
#include "lifecycle/lifecycle.h"
#include "object/object.h"
#include "progs/progs.h"

static int add_source(struct sbmon *mon)
{
	if (mon->opts.input)
		return file_source_new(mon);
	/* Each may need those before it, and stays idle unless the plan needs it. */
	return live_source_new(mon)	  ?:
		       object_add(mon)	  ?:
		       progs_add(mon)	  ?:
		       lifecycle_add(mon) ?:
					    filter_add(mon);
}

int sbmon_new(struct sbmon **mon, const struct sbmon_opts *opts)
{
	int error = handle_new(mon, opts) ?: add_source(*mon);

	if (error) {
		sbmon_free(*mon);
		*mon = NULL;
	}
	return error;
}
