// SPDX-License-Identifier: GPL-2.0-only
/* A handle with the features that every live run has. Each stays idle until it is needed. */
#include "filter/filter.h"
#include "lifecycle/lifecycle.h"
#include "object/object.h"
#include "progs/progs.h"

int sbmon_new(struct sbmon **mon, const struct sbmon_opts *opts)
{
	int error = handle_new(mon, opts);

	if (error || handle_opts(*mon)->input)
		return error;
	/* Programs run in the order of their attaching, and others rely on the filter's. */
	error = object_add(*mon) ?: progs_add(*mon) ?: filter_add(*mon) ?: lifecycle_add(*mon);
	if (error) {
		sbmon_free(*mon);
		*mon = NULL;
	}
	return error;
}
