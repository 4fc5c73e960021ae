// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only the recorder is sure to reach the names: by the time of a report, a
 * container is gone, a binary is replaced, and the reader may not see the
 * kernel's addresses. So each symbol that a sample uses goes into the dump, once.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mappings.h"
#include "producer.h"

#define FOLLOWED                                                                                 \
	(SBMON_MMAP | SBMON_SAMPLE | SBMON_FORK | SBMON_ADOPT | SBMON_CGROUP_MOVE | SBMON_IDLE | \
	 SBMON_SCANNED)
/* Descriptors that are held may take this share of the limit. */
#define PIN_SHARE 4
/* A process is still sampled just after its exit, so its JIT's map waits one check more. */
#define JIT_UNUSED_CHECKS 2
/* A look-up in the cache alone fails if a mount or a rename happens meanwhile. */
#define CACHED_TRIES 3

struct recorder {
	struct mapped_files files;
	size_t frames_seen;
	int64_t began_ns; /* by the clock that files have their times from */
};

struct visit {
	struct mapped_files *files;
	int32_t pid;
	bool old;
};

static void prefetch(const struct mapping *mapping, void *context)
{
	const struct visit *visit = context;

	if (mapping)
		mapped_files_prefetch(visit->files, mapping, visit->pid, visit->old);
}

static int see_sample(struct recorder *recorder, const struct sbmon_event *event)
{
	struct symbols *symbols = recorder->files.symbols;
	int error = stacks_resolve(symbols, event);

	for (; !error && recorder->frames_seen < symbols->stacks.nr_frames;
	     recorder->frames_seen++) {
		const struct place *place = &symbols->stacks.frames[recorder->frames_seen]->place;
		struct mapped_file *file;

		if (!place->binary || place->binary->key.kind == BINARY_KSYMBOL)
			continue;
		file = mapped_files_get(&recorder->files, place->binary);
		if (!file || unsaved_add(&file->unsaved, place))
			return -ENOMEM;
		mapped_file_want_symbols(file);
	}
	return error;
}

/* Whether the event brings a process into the target that has its mappings already. */
static bool brings_process(const struct sbmon_event *event)
{
	const struct task *task = task_of(event->task);

	if (!task || (event->kind == SBMON_FORK && !event->flags))
		return false;
	return task == task->leader->process.threads || task->public.root == task->public.tid;
}

/* Without memory, a frame is tried again at the next sample, or is named from its file. */
static int on_event(const struct sbmon_event *event, void *context)
{
	struct recorder *recorder = context;
	const struct symbols *symbols = recorder->files.symbols;
	struct visit visit = { .files = &recorder->files, .old = event->flags };

	if (event->kind == SBMON_SAMPLE) {
		see_sample(recorder, event);
	} else if (event->kind == SBMON_IDLE) {
		mapped_files_evict(&recorder->files);
	} else if (event->kind == SBMON_MMAP) {
		visit.pid = event->mmap->pid;
		prefetch(space_find(symbols_space(symbols, visit.pid), event->mmap->address),
			 &visit);
	} else if (brings_process(event)) {
		visit.pid = event->task->pid;
		space_visit(symbols_space(symbols, visit.pid), prefetch, &visit);
	}
	return 0;
}

/* From the kernel's caches alone, so no file system is asked. A mapped file is always there. */
static bool stat_cached(const char *path, struct statx *status)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_CACHED };
	int fd, tries = 0;
	bool found;

	do
		fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && ++tries < CACHED_TRIES);
	found = fd >= 0 &&
		!statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_CTIME, status);
	close_fd(&fd);
	return found;
}

/* Writing over a file that has no build id changes nothing that its mappings tell. */
static void enrich(struct sbmon *mon, void *self, const struct record *record)
{
	struct sample_id sample_id = { record->pid, record->tid, record->time, record->cpu, 0, 0 };
	int64_t mapped_ns = (int64_t)record->time + mon->state.clock.wall_offset_ns, changed_ns;
	const struct recorder *recorder = self;
	struct record_changed body;
	struct sbmon_mmap mmap;
	struct statx status;

	if (record_decode_mmap(record, &mmap) || !mmap.inode || !stat_cached(mmap.path, &status) ||
	    status.stx_ino != mmap.inode)
		return;
	changed_ns = file_time_ns(
		&(struct timespec){ status.stx_ctime.tv_sec, status.stx_ctime.tv_nsec });
	/* If it has changed again since, what was mapped is a version of its own. */
	body = (struct record_changed){ mmap.inode, MIN(changed_ns, mapped_ns) };
	if (changed_ns >= recorder->began_ns)
		emit_record(live_queue(mon), &sample_id, RECORD_CHANGED, &body, sizeof(body));
}

static void mark_used(const struct mapping *mapping, void *files)
{
	struct mapped_file *file = mapping->binary->key.kind == BINARY_JIT ?
					   mapped_files_get(files, mapping->binary) :
					   NULL;

	if (file)
		file->jit->unused_for = 0;
}

/* A child that was forked goes on using its parent's compiled code. */
static void check_jit_maps(struct mapped_files *files)
{
	const struct symbols *symbols = files->symbols;
	bool any_exited = false;

	for (struct mapped_file *file = files->all; file; file = file->hh.next) {
		if (!file->jit || file->jit->is_read)
			continue;
		if (symbols_lives(symbols, file->binary->key.pid)) {
			jit_map_find(file->jit);
		} else if (++file->jit->unused_for > JIT_UNUSED_CHECKS) {
			jit_map_finish(file->jit, file->unsaved.count);
		} else {
			any_exited = true;
		}
	}
	if (any_exited)
		symbols_visit_living(symbols, mark_used, files);
}

static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	struct mapped_files *files = &((struct recorder *)self)->files;
	bool awaited = false;

	if (reason != POLL_CHECK && reason != POLL_LAST)
		return 0;
	if (reason == POLL_CHECK)
		check_jit_maps(files);
	for (struct mapped_file *file = files->all; file; file = file->hh.next) {
		if (reason == POLL_LAST && file->jit)
			jit_map_finish(file->jit, file->unsaved.count);
		mapped_file_save(file);
		if (file->unsaved.count)
			mapped_file_want_symbols(file);
		awaited |=
			file->jit ? job_is_awaited(&file->jit->job) : mapped_file_is_awaited(file);
	}
	return reason == POLL_LAST && awaited ? POLL_AGAIN : 0;
}

/* Nearly every profile needs the kernel's symbols. Read now, they cost no time at the end. */
static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct recorder *recorder = self;
	struct binary *kernel = binaries_kernel(&recorder->files.symbols->binaries);
	struct mapped_file *file = kernel ? mapped_files_get(&recorder->files, kernel) : NULL;
	struct rlimit descriptors;

	if (!file)
		return fail_no_memory();
	/* Whoever has asked for mappings finds them all in the replay too. */
	plan->defers_mappings = plan->kinds & SBMON_SAMPLE && !(plan->needs & NEED_MAPPINGS);
	plan->needs |= NEED_MAPPINGS | NEED_BUILD_IDS;
	recorder->began_ns = read_clock(CLOCK_REALTIME_COARSE);
	if (!getrlimit(RLIMIT_NOFILE, &descriptors))
		recorder->files.pins_left = descriptors.rlim_cur / PIN_SHARE;
	mapped_file_want_symbols(file);
	return 0;
}

static int scan(const struct sbmon *mon, void *self, struct scan *scan)
{
	int error = scan_mappings(mon, scan);

	if (!error && scan->first)
		scan_kernel_mappings(mon, scan);
	return error;
}

static void release(void *self)
{
	mapped_files_release(&((struct recorder *)self)->files);
}

static const struct producer_ops ops = {
	.plan = plan,
	.scan = scan,
	.poll = poll,
	.enriches = PERF_RECORD_MMAP2,
	.enrich = enrich,
	.release = release,
};

int symbols_add(struct sbmon *mon)
{
	struct consumer consumer = { .rank = RANK_PRODUCER,
				     .mask = FOLLOWED,
				     .callback = on_event };
	struct recorder *recorder;
	struct symbols *symbols;

	if (producer_find(mon, &ops))
		return 0;
	symbols = symbols_register(&mon->state);
	consumer.context = recorder = symbols ? calloc(1, sizeof(*recorder)) : NULL;
	if (!recorder)
		return fail_no_memory();
	recorder->files.mon = mon;
	recorder->files.symbols = symbols;
	symbols->binaries.search.proc_fd = live_proc_fd(mon);
	return producer_add(mon, &ops, recorder) ?: dispatch_add(&mon->state.dispatch, &consumer);
}

struct mapped_files *symbols_mapped_files(const struct sbmon *mon)
{
	return &((struct recorder *)producer_find(mon, &ops))->files;
}
