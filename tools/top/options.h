/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command line asks for, and the two ways to show it. */
#ifndef TOOLS_TOP_OPTIONS_H
#define TOOLS_TOP_OPTIONS_H

#include "listing.h"
#include "model.h"

struct top_options {
	unsigned int tabs; /* a bit for each */
	enum tab first;
	struct order orders[TABS];
	const char *input; /* NULL if live */
	const char *filter;
	uint64_t intervals; /* to show; 0 is no limit */
	bool json;
};

/* Each starts @mon, shows its frames until the run ends, and returns the exit status. */
int batch_run(struct sbmon *mon, struct model *model, const struct top_options *options);
int screen_run(struct sbmon *mon, struct model *model, const struct top_options *options);

#endif
