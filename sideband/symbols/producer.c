// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only the recorder is sure to reach the names: by the time of a report, a
 * container is gone, a binary is replaced, and the reader may not see the
 * kernel's addresses. So each symbol that a sample uses goes into a record, once.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "live/feature.h"
#include "producer.h"
#include "saver.h"
#include "symbols/load.h"
#include "util.h"

struct names {
	struct symbols *symbols;
	const struct target *target;
	struct loader loader;
	struct origins origins;
	size_t frames_seen;
	int64_t began_ns; /* by the clock that stamps files */
	struct saver saver;
};

/* A process joins by its name or its cgroup, or at the first scan, only after its mappings. */
static bool may_be_sampled(const struct names *names, const struct sbmon_event *event)
{
	return event->flags != SBMON_UNTARGETED || names->target->comm.count ||
	       names->target->cgroups.count;
}

static int see_mapping(struct names *names, const struct sbmon_event *event)
{
	const struct sbmon_mmap *mmap = event->mmap;
	const struct mapping *mapping =
		space_find(symbols_space(names->symbols, mmap->pid), mmap->address);

	if (!mapping || !may_be_sampled(names, event))
		return 0;
	return origins_secure(&names->origins, mapping, mmap->pid);
}

/* NULL if out of memory. */
static struct origin *want(struct names *names, struct binary *binary)
{
	struct origin *origin = origins_get(&names->origins, binary);

	if (!origin || origin->queued)
		return origin;
	origin->queued = true;
	origin->load.owner = binary->owner;
	if (binary->key.kind == BINARY_JIT)
		origins_secure_jit_map(&names->origins, origin);
	else
		loader_add(&names->loader, &origin->load);
	return origin;
}

static int see_sample(struct names *names, const struct sbmon_event *event)
{
	const struct stacks *stacks = &names->symbols->stacks;
	int error = stacks_resolve(names->symbols, event);

	for (; !error && names->frames_seen < stacks->nr_frames; names->frames_seen++) {
		const struct place *place = &stacks->frames[names->frames_seen]->place;
		struct origin *origin;

		if (!place->binary || place->binary->key.kind == BINARY_KSYMBOL)
			continue;
		origin = want(names, place->binary);
		if (!origin || array_reserve(&origin->waiting, &origin->capacity,
					     origin->nr_waiting + 1, sizeof(struct place *)))
			return fail_no_memory();
		origin->waiting[origin->nr_waiting++] = place;
	}
	return error;
}

/* Without memory, a frame is tried again at the next sample, or is named from its file. */
static int on_event(const struct sbmon_event *event, void *names)
{
	int error = 0;

	if (event->kind == SBMON_MMAP)
		error = see_mapping(names, event);
	else if (!event->flags)
		error = see_sample(names, event);
	return error == -ENOMEM ? 0 : error;
}

static int names_peek(struct sbmon *mon, void *self, const struct record *record)
{
	struct sample_id sample_id = { record->pid, record->tid, record->time, record->cpu, 0, 0 };
	int64_t mapped_ns = (int64_t)record->time + handle_state(mon)->clock.wall_offset_ns;
	const struct names *names = self;
	struct record_changed note;
	struct sbmon_mmap mmap;
	struct stat status;

	if (record_decode_mmap(record, &mmap) || !mmap.inode || stat(mmap.path, &status) ||
	    status.st_ino != mmap.inode || file_time_ns(&status.st_ctim) < names->began_ns)
		return 0;
	/* If it has changed again since, what was mapped is a version of its own. */
	note = (struct record_changed){ mmap.inode, MIN(file_time_ns(&status.st_ctim), mapped_ns) };
	live_note(mon, &sample_id, RECORD_CHANGED, &note, sizeof(note));
	return 0;
}

static int names_check(struct sbmon *mon, void *self)
{
	struct names *names = self;

	for (struct origin *origin = names->origins.all; origin; origin = origin->hh.next)
		if (origin->load.done)
			saver_save(&names->saver, origin);
		else if (origin->binary->key.kind == BINARY_JIT)
			origins_secure_jit_map(&names->origins, origin);
	origins_sweep(&names->origins, handle_state(mon));
	return 0;
}

/* A JIT's map grows for as long as it runs, so it is read last. */
static void save_jit(struct names *names, struct origin *origin)
{
	int pinned_fd = origin->binary->pinned_fd;
	int fd = pinned_fd < 0 ? jit_map_open(&origin->writer) : pinned_fd;

	origin->load.error = fd < 0 ? fd : load_jit_symbols(&origin->load.table, fd);
	saver_save(&names->saver, origin);
	table_release(&origin->load.table);
	if (pinned_fd < 0)
		close_fd(&fd);
}

static int names_finish(struct sbmon *mon, void *self)
{
	struct names *names = self;

	loader_stop(&names->loader);
	for (struct origin *origin = names->origins.all; origin; origin = origin->hh.next)
		if (origin->binary->key.kind == BINARY_JIT && origin->nr_waiting)
			save_jit(names, origin);
		else
			saver_save(&names->saver, origin);
	return 0;
}

/* Nearly every profile needs the kernel's symbols. Read now, they cost no time at the end. */
static int names_prepare(struct sbmon *mon, void *self)
{
	struct names *names = self;
	struct binary *kernel = symbols_kernel(names->symbols);
	struct timespec now;
	int error = loader_start(&names->loader);

	if (error)
		return error;
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	names->began_ns = file_time_ns(&now);
	origins_init(&names->origins, mon, names->symbols);
	return kernel && want(names, kernel) ? 0 : fail_no_memory();
}

static void names_release(void *self)
{
	struct names *names = self;

	loader_stop(&names->loader);
	origins_release(&names->origins);
	free(names);
}

static const struct feature_ops names_ops = {
	.prepare = names_prepare,
	.peek_type = PERF_RECORD_MMAP2,
	.peek = names_peek,
	.check = names_check,
	.finish = names_finish,
	.release = names_release,
};

int names_add(struct sbmon *mon)
{
	const uint32_t mask = SBMON_MMAP | SBMON_SAMPLE | SBMON_SCANNED | SBMON_UNTARGETED;
	struct symbols *symbols;
	struct names *names;
	int error;

	if (live_find_feature(mon, &names_ops))
		return 0;
	symbols = symbols_enable(handle_state(mon));
	names = symbols ? calloc(1, sizeof(*names)) : NULL;
	if (!names)
		return fail_no_memory();
	names->symbols = symbols;
	names->saver.mon = mon;
	names->target = &handle_state(mon)->target;
	symbols->binaries.search.proc_fd = live_proc_fd(mon);
	error = live_add_feature(mon, &names_ops, names);
	error = error ?: handle_subscribe(mon, mask, on_event, names);
	return error < 0 ? error : 0;
}
