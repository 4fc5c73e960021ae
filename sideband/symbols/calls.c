// SPDX-License-Identifier: GPL-2.0-only
/* The calls of <sbmon/symbols.h>. */
#include <errno.h>
#include <string.h>

#include "handle.h"
#include "producer.h"
#include "symbols/naming.h"
#include "symbols/symbols.h"
#include "util.h"

/* perf's files do not tell the time of day, but no binary that they name is younger than they. */
static int64_t last_written(const char *path)
{
	struct stat status;

	if (!strcmp(path, "-") ? fstat(0, &status) : stat(path, &status))
		return 0;
	return S_ISREG(status.st_mode) ? file_time_ns(&status.st_mtim) : 0;
}

int sbmon_track_symbols(struct sbmon *mon, const struct sbmon_symbols_opts *opts)
{
	const char *input = mon->opts.input;
	struct sbmon_symbols_opts ours;
	struct symbols *symbols;
	int error = copy_opts(&ours, sizeof(ours), opts);

	if (!error && mon->started)
		error = fail(-EBUSY, "%s() must come before sbmon_start()", __func__);
	if (!error && !input)
		error = symbols_add(mon);
	if (error)
		return error;
	symbols = symbols_register(&mon->state);
	if (!symbols)
		return fail_no_memory();
	symbols->tracked = true;
	symbols->dump_wall_ns = input ? last_written(input) : 0;
	for (const char *const *each = ours.debug_dirs; !error && each && *each; each++)
		error = binaries_add_debug_dir(&symbols->binaries, *each);
	return error;
}

int sbmon_sample_stack(struct sbmon *mon, const struct sbmon_event *event,
		       const struct sbmon_stack **stack)
{
	struct symbols *symbols = symbols_of(&mon->state);

	if (!symbols)
		return fail(-EINVAL,
			    "no address spaces are known: call sbmon_track_symbols() first");
	if (event->kind != SBMON_SAMPLE)
		return fail(-EINVAL, "only an SBMON_SAMPLE event has a stack");
	return stacks_resolve(symbols, event) ?: stacks_intern(&symbols->stacks, stack);
}

int sbmon_name_frame(struct sbmon *mon, uint32_t id, uint32_t flags,
		     const struct sbmon_frame **frame)
{
	struct symbols *symbols = symbols_of(&mon->state);

	if (flags & ~SBMON_NAME_LINES)
		return fail(-EINVAL, "sbmon_name_frame() has no flag %#x",
			    flags & ~SBMON_NAME_LINES);
	if (!symbols || id >= symbols->stacks.nr_frames)
		return fail(-ENOENT, "there is no frame %u: take one from sbmon_sample_stack()",
			    id);
	return frame_name(symbols, symbols->stacks.frames[id], flags, frame);
}
