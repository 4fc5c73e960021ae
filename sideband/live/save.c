// SPDX-License-Identifier: GPL-2.0-only
/* The callback that writes a dump. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "dispatch.h"
#include "live.h"
#include "perfdata/writer.h"

struct save {
	const struct live *live;
	bool compress;
	struct writer *writer;
	char path[];
};

static int finish(struct save *save)
{
	int error = save->writer ? writer_close(save->writer) : 0;

	save->writer = NULL;
	return error;
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct save *save = context;

	switch (event->kind) {
	case SBMON_RECORD:
		return writer_add(save->writer, event->record);
	case SBMON_IDLE:
		return save->live->provisional ? 0 : writer_flush(save->writer);
	case SBMON_BEGIN: /* not before, so that a run that cannot start leaves an old dump alone */
		return writer_open(&save->writer, save->path, &save->live->state->evsels,
				   save->compress);
	default:
		return finish(save);
	}
}

static void release(void *save)
{
	finish(save);
	free(save);
}

int sbmon_save(struct sbmon *mon, const struct sbmon_save_opts *opts)
{
	struct subscription subscription = {
		.mask = SBMON_BEGIN | SBMON_RECORD | SBMON_IDLE | SBMON_END,
		.callback = on_event,
		.release = release,
	};
	struct sbmon_save_opts ours;
	struct save *save;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	if (error)
		return error;
	if (!ours.path || !*ours.path || ours.flags & ~(uint64_t)SBMON_SAVE_ZSTD)
		return fail(-EINVAL, "a dump needs a path, and flags that libsbmon %s knows",
			    sbmon_version());
	save = calloc(1, sizeof(*save) + strlen(ours.path) + 1);
	if (!save)
		return fail_no_memory();
	save->live = live_of(mon);
	save->compress = ours.flags & SBMON_SAVE_ZSTD;
	memcpy(save->path, ours.path, strlen(ours.path));

	live_of(mon)->command.without_stdout |= !strcmp(ours.path, "-");
	subscription.context = save;
	return handle_add_subscription(mon, &subscription);
}
