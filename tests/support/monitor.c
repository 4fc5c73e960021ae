// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "monitor.h"
#include "test.h"
#include "util.h"

static void *copy_bytes(const void *bytes, size_t size)
{
	char *copy = calloc(1, size + 1);

	if (!copy)
		abort();
	return size ? memcpy(copy, bytes, size) : copy;
}

static char *copy_text(const char *text)
{
	return text ? copy_bytes(text, strlen(text)) : NULL;
}

static void copy_prog(struct seen *seen, const struct sbmon_prog *prog)
{
	seen->prog = *prog;
	seen->prog.type = copy_text(prog->type);
	seen->prog.ranges = copy_bytes(prog->ranges, prog->nr_ranges * sizeof(*prog->ranges));
	seen->prog.map_ids = copy_bytes(prog->map_ids, prog->nr_maps * sizeof(*prog->map_ids));
	seen->id = prog->id;
	seen->name = copy_text(prog->name);
	seen->pid = prog->pid;
	seen->tid = prog->tid;
	seen->comm = copy_text(prog->comm);
	seen->cgroup = copy_text(prog->cgroup);
}

static void copy_task(struct seen *seen, const struct sbmon_task *task)
{
	seen->pid = task->pid;
	seen->tid = task->tid;
	seen->ppid = task->ppid;
	seen->root = task->root;
	seen->comm = copy_text(task->comm);
	seen->cgroup = task->cgroup ? copy_text(task->cgroup->path) : NULL;
}

static void copy_exec(struct seen *seen, const struct sbmon_exec *exec)
{
	char *args = exec->args ? copy_bytes(exec->args, exec->args_size) : NULL;

	for (size_t i = 0; args && i < exec->args_size; i++)
		if (!args[i])
			args[i] = '|';
	seen->args = args;
	seen->args_cut = exec->args_cut;
	seen->name = copy_text(exec->path);
	seen->old_tid = exec->old_tid;
}

static void copy_particulars(struct seen *seen, const struct sbmon_event *event)
{
	if (event->task)
		copy_task(seen, event->task);

	if (event->cgroup) {
		seen->id = event->cgroup->id;
		seen->name = copy_text(event->cgroup->path);
	} else if (event->kind == SBMON_EXEC) {
		copy_exec(seen, event->exec);
	} else if (event->kind == SBMON_COMM) {
		seen->name = copy_text(event->old_comm);
	} else if (event->kind == SBMON_EXIT) {
		seen->last = event->exit->last;
		seen->status = event->exit->status;
	} else if (event->kind == SBMON_LOST) {
		seen->lost = event->lost->count;
	}
}

static struct seen *flatten(const struct sbmon_event *event)
{
	struct seen *seen = calloc(1, sizeof(*seen));

	if (!seen)
		abort();
	seen->kind = event->kind;
	seen->flags = event->flags;
	seen->time_ns = event->time_ns;
	seen->cpu = event->cpu;
	if (event->prog)
		copy_prog(seen, event->prog);
	else
		copy_particulars(seen, event);
	return seen;
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct monitor *monitor = context;
	struct seen *seen = flatten(event);

	pthread_mutex_lock(&monitor->lock);
	if (array_reserve(&monitor->events, &monitor->capacity, monitor->count + 1, sizeof(void *)))
		abort();
	monitor->events[monitor->count++] = seen;
	monitor->lost += seen->lost;
	pthread_mutex_unlock(&monitor->lock);
	return 0;
}

static void free_monitor(void *argument)
{
	struct monitor *monitor = argument;

	monitor_resume(monitor);
	sbmon_free(monitor->mon);
	for (size_t i = 0; i < monitor->count; i++) {
		struct seen *seen = monitor->events[i];
		const void *parts[] = { seen->comm,	    seen->name,
					seen->cgroup,	    seen->args,
					seen->prog.type,    seen->prog.ranges,
					seen->prog.map_ids, seen };

		for (size_t part = 0; part < ARRAY_SIZE(parts); part++)
			free((void *)parts[part]);
	}
	free(monitor->events);
}

struct monitor *monitor_new(uint32_t mask, const struct sbmon_opts *opts,
			    const struct sbmon_target *target)
{
	struct monitor *monitor = allocate(sizeof(*monitor));

	pthread_mutex_init(&monitor->lock, NULL);
	pthread_cond_init(&monitor->changed, NULL);
	defer(free_monitor, monitor);
	assert_ok(sbmon_new(&monitor->mon, opts));
	if (target)
		assert_ok(sbmon_watch(monitor->mon, target));
	monitor->subscription =
		assert_ok(sbmon_subscribe(monitor->mon, mask | SBMON_LOST, on_event, monitor));
	return monitor;
}

struct monitor *monitor_start(uint32_t mask, const struct sbmon_opts *opts,
			      const struct sbmon_target *target)
{
	struct monitor *monitor = monitor_new(mask, opts, target);

	assert_ok(sbmon_start(monitor->mon));
	return monitor;
}

void monitor_stop(struct monitor *monitor)
{
	assert_ok(sbmon_stop(monitor->mon));
	for (size_t i = 1; i < monitor->count; i++)
		if (monitor->events[i]->time_ns < monitor->events[i - 1]->time_ns)
			fail_msg("event %zu is older than the one before it", i);
}

static int hold(const struct sbmon_event *event, void *context)
{
	struct monitor *monitor = context;

	pthread_mutex_lock(&monitor->lock);
	monitor->paused = monitor->pause_wanted;
	pthread_cond_broadcast(&monitor->changed);
	while (monitor->pause_wanted)
		pthread_cond_wait(&monitor->changed, &monitor->lock);
	pthread_mutex_unlock(&monitor->lock);
	return 0;
}

void monitor_pause(struct monitor *monitor)
{
	char name[SBMON_COMM_SIZE];

	assert_ok(sbmon_subscribe(monitor->mon, SBMON_IDLE, hold, monitor));
	pthread_mutex_lock(&monitor->lock);
	monitor->pause_wanted = true;
	/* Taking the same name again makes a record, so that there is a batch to end. */
	pthread_getname_np(pthread_self(), name, sizeof(name));
	pthread_setname_np(pthread_self(), name);
	while (!monitor->paused)
		pthread_cond_wait(&monitor->changed, &monitor->lock);
	pthread_mutex_unlock(&monitor->lock);
}

void monitor_resume(struct monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	monitor->pause_wanted = monitor->paused = false;
	pthread_cond_broadcast(&monitor->changed);
	pthread_mutex_unlock(&monitor->lock);
}

static bool text_matches(const char *text, const char *pattern)
{
	return !pattern || (text && !strcmp(text, pattern));
}

static bool matches(const struct seen *seen, const struct seen *pattern)
{
	return (!pattern->kind || seen->kind & pattern->kind) && !(pattern->flags & ~seen->flags) &&
	       (!pattern->pid || seen->pid == pattern->pid) &&
	       (!pattern->tid || seen->tid == pattern->tid) &&
	       (!pattern->ppid || seen->ppid == pattern->ppid) &&
	       (!pattern->id || seen->id == pattern->id) && (!pattern->last || seen->last) &&
	       text_matches(seen->comm, pattern->comm) && text_matches(seen->name, pattern->name) &&
	       text_matches(seen->cgroup, pattern->cgroup);
}

/* The next match from *@at on. */
static const struct seen *next(struct monitor *monitor, const struct seen *pattern, size_t *at)
{
	const struct seen *found = NULL;

	pthread_mutex_lock(&monitor->lock);
	for (; !found && *at < monitor->count; ++*at)
		if (matches(monitor->events[*at], pattern))
			found = monitor->events[*at];
	pthread_mutex_unlock(&monitor->lock);
	return found;
}

size_t monitor_count(struct monitor *monitor, const struct seen *pattern)
{
	size_t count = 0, at = 0;

	while (next(monitor, pattern, &at))
		count++;
	return count;
}

const struct seen *monitor_only(struct monitor *monitor, const struct seen *pattern,
				const char *text, const char *file, int line)
{
	size_t count = monitor_count(monitor, pattern), at = 0;

	if (count != 1)
		fail_test(file, line, "%zu events, not 1, match %s", count, text);
	return next(monitor, pattern, &at);
}

static const char *kind_name(uint32_t kind)
{
	static const char *const names[] = { "begin",  "ready",	  "tick",   "idle", "end",
					     "lost",   "failure", "record", "load", "unload",
					     "fork",   "exec",	  "comm",   "exit", "create",
					     "remove", "move",	  "adopt",  "mmap", "sample" };
	size_t bit = __builtin_ctz(kind);

	return bit < ARRAY_SIZE(names) ? names[bit] : "other";
}

char *monitor_story(struct monitor *monitor, const struct seen *pattern)
{
	size_t at = 0, size;
	char *text;
	FILE *memory = open_memstream(&text, &size);

	for (const struct seen *seen; (seen = next(monitor, pattern, &at));)
		fprintf(memory, "%s%s", ftell(memory) ? " " : "", kind_name(seen->kind));
	fclose(memory);
	defer(free, text);
	return text;
}
