// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "devices.h"
#include "fd_scan.h"
#include "shared.h"
#include "usage/records.h"
#include "util.h"

#define HOOK(type) ((type) < 64 ? 1ULL << (type) : 0)
#define MAX_PER_HOOK 64 /* the kernel's limit */
#define MAX_KIND 32

struct walk {
	struct fd_scan *scan;
	struct record_usage_holder holders[256];
	size_t nr_holders;
	/* Attachments without a link must be asked for place by place. These are worth asking. */
	uint64_t cgroup_hooks; /* a bit for each enum bpf_attach_type */
	bool xdp, tc;
};

static int visit_prog(const void *item, void *context)
{
	const struct usage_item *prog = item;
	struct walk *walk = context;

	switch (prog->type) {
	case BPF_PROG_TYPE_CGROUP_SKB:
		walk->cgroup_hooks |= HOOK(BPF_CGROUP_INET_INGRESS) | HOOK(BPF_CGROUP_INET_EGRESS);
		break;
	case BPF_PROG_TYPE_CGROUP_DEVICE:
		walk->cgroup_hooks |= HOOK(BPF_CGROUP_DEVICE);
		break;
	case BPF_PROG_TYPE_CGROUP_SYSCTL:
		walk->cgroup_hooks |= HOOK(BPF_CGROUP_SYSCTL);
		break;
	case BPF_PROG_TYPE_SOCK_OPS:
		walk->cgroup_hooks |= HOOK(BPF_CGROUP_SOCK_OPS);
		break;
	case BPF_PROG_TYPE_CGROUP_SOCK:
	case BPF_PROG_TYPE_CGROUP_SOCK_ADDR:
	case BPF_PROG_TYPE_CGROUP_SOCKOPT:
		walk->cgroup_hooks |= HOOK(prog->attach_type);
		break;
	default:
		walk->xdp |= prog->type == BPF_PROG_TYPE_XDP;
		walk->tc |= prog->type == BPF_PROG_TYPE_SCHED_CLS;
	}
	return 0;
}

static void emit_attachment(void *scan, uint32_t id, const char *kind, const char *target)
{
	union {
		struct record_usage_attachment fixed;
		char room[sizeof(struct record_usage_attachment) + MAX_KIND + PATH_MAX];
	} body;
	char *end = body.room + sizeof(body.fixed);

	body.fixed.id = id;
	end += 1 + sprintf(end, "%.*s", MAX_KIND - 1, kind);
	end += 1 + sprintf(end, "%.*s", PATH_MAX - 1, target);
	emit_record(&((struct fd_scan *)scan)->queue, NULL, RECORD_USAGE_ATTACHMENT, &body,
		    end - body.room);
}

static void flush_holders(struct walk *walk)
{
	if (walk->nr_holders)
		emit_record(&walk->scan->queue, NULL, RECORD_USAGE_HOLDERS, walk->holders,
			    walk->nr_holders * sizeof(*walk->holders));
	walk->nr_holders = 0;
}

static void add_holder(struct walk *walk, const struct reference_item *reference)
{
	struct record_usage_holder *holder = &walk->holders[walk->nr_holders++];

	*holder = (struct record_usage_holder){ .id = reference->id,
						.pid = (int32_t)reference->number };
	copy_comm(holder->comm, reference->name, sizeof(holder->comm));
	if (walk->nr_holders == ARRAY_SIZE(walk->holders))
		flush_holders(walk);
}

static const char *kind_name(uint32_t kind)
{
	/* The link types that our oldest libbpf has no names for. */
	static const char *const newer[] = { "netfilter", "tcx", "uprobe_multi", "netkit",
					     "sockmap" };
	uint32_t index = kind - (BPF_LINK_TYPE_STRUCT_OPS + 1);

	if (kind == REFERENCE_SOCKET)
		return "socket";
	if (kind == REFERENCE_TAIL_CALL)
		return "tail_call";
	if (index < ARRAY_SIZE(newer))
		return newer[index];
	return libbpf_bpf_link_type_str(kind) ?: "link";
}

static int by_id(const void *left, const void *right)
{
	const struct known_cgroup *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static const char *path_of(const struct fd_scan *scan, uint64_t id)
{
	const struct known_cgroup key = { .id = id }, *found = NULL;

	if (scan->nr_cgroups)
		found = bsearch(&key, scan->cgroups, scan->nr_cgroups, sizeof(key), by_id);
	return found ? found->path : "";
}

static int visit_reference(const void *item, void *context)
{
	const struct reference_item *reference = item;
	struct walk *walk = context;
	const char *target = reference->name;

	if (reference->kind == REFERENCE_HOLDER) {
		add_holder(walk, reference);
		return 0;
	}
	if (reference->kind == BPF_LINK_TYPE_CGROUP)
		target = path_of(walk->scan, reference->number);
	emit_attachment(walk->scan, reference->id, kind_name(reference->kind), target);
	return 0;
}

/* The cgroup may be gone, and the kernel may lack a hook: then nothing is attached there. */
static void ask_cgroup(struct fd_scan *scan, const char *path, uint64_t hooks)
{
	const char *way = hierarchy_way_to(scan->hierarchy, path);
	int fd = way ? openat(scan->hierarchy->fd, way, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;

	for (; fd >= 0 && hooks; hooks &= hooks - 1) {
		uint32_t ids[MAX_PER_HOOK], count = MAX_PER_HOOK;

		if (bpf_prog_query(fd, __builtin_ctzll(hooks), 0, NULL, ids, &count))
			continue;
		for (uint32_t i = 0; i < count; i++)
			emit_attachment(scan, ids[i], "cgroup", path);
	}
	close_fd(&fd);
}

static int find_references(struct fd_scan *scan)
{
	struct walk walk = { .scan = scan };
	int error = iterator_read(scan->iterators[ITERATOR_PROGS], sizeof(struct usage_item),
				  visit_prog, &walk);

	for (int i = ITERATOR_LINKS; !error && i < ITERATORS; i++)
		error = iterator_read(scan->iterators[i], sizeof(struct reference_item),
				      visit_reference, &walk);
	if (error)
		return error;
	flush_holders(&walk);
	for (size_t i = 0; walk.cgroup_hooks && i < scan->nr_cgroups; i++)
		ask_cgroup(scan, scan->cgroups[i].path, walk.cgroup_hooks);
	return walk.xdp || walk.tc ? devices_list_programs(walk.tc, emit_attachment, scan) : 0;
}

static void release_inputs(struct fd_scan *scan)
{
	for (int i = 0; i < ITERATORS; i++)
		close_fd(&scan->iterators[i]);
	while (scan->nr_cgroups)
		free(scan->cgroups[--scan->nr_cgroups].path);
}

static void run(struct job *job)
{
	struct fd_scan *scan = container_of(job, struct fd_scan, job);
	int64_t began = read_clock(CLOCK_THREAD_CPUTIME_ID);

	if (scan->nr_cgroups)
		qsort(scan->cgroups, scan->nr_cgroups, sizeof(*scan->cgroups), by_id);
	error_keep(&scan->error, find_references(scan));
	release_inputs(scan);
	scan->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - began;
}

/* Programs attach to cgroup v2, whose ids mean nothing in a table of v1. */
static int copy_cgroups(struct fd_scan *scan, const struct sbmon *mon)
{
	const struct sbmon_cgroup *cgroup = NULL;

	while (!scan->hierarchy->id && (cgroup = sbmon_next_cgroup(mon, cgroup))) {
		struct known_cgroup *copy;

		if (!*cgroup->path)
			continue;
		if (array_reserve(&scan->cgroups, &scan->cgroups_capacity, scan->nr_cgroups + 1,
				  sizeof(*copy)))
			return -ENOMEM;
		copy = &scan->cgroups[scan->nr_cgroups++];
		*copy = (struct known_cgroup){ cgroup->id, strdup(cgroup->path) };
		if (!copy->path)
			return fail_no_memory();
	}
	return 0;
}

int fd_scan_submit(struct fd_scan *scan, struct sbmon *mon, const struct sbmon_bpf *skeleton)
{
	const struct bpf_program *programs[ITERATORS] = {
		[ITERATOR_PROGS] = skeleton->progs.sbmon_usage_read,
		[ITERATOR_LINKS] = skeleton->progs.sbmon_fd_scan_links,
		[ITERATOR_FILES] = skeleton->progs.sbmon_fd_scan_files,
		[ITERATOR_TAIL_CALLS] = skeleton->progs.sbmon_fd_scan_tails,
	};
	int error = copy_cgroups(scan, mon);

	for (int i = 0; !error && i < ITERATORS; i++) {
		scan->iterators[i] = iterator_open(programs[i]);
		error = scan->iterators[i] < 0 ? scan->iterators[i] : 0;
	}
	if (error) {
		release_inputs(scan);
		return error;
	}
	scan->job = (struct job){ .kind = JOB_URGENT, .run = run };
	live_submit(mon, &scan->job);
	return 0;
}

void fd_scan_init(struct fd_scan *scan, const struct sbmon *mon)
{
	*scan = (struct fd_scan){ .hierarchy = live_hierarchy(mon),
				  .queue.clocks = live_clocks(mon) };
	for (int i = 0; i < ITERATORS; i++)
		scan->iterators[i] = -1;
}

void fd_scan_release(struct fd_scan *scan)
{
	release_inputs(scan);
	free(scan->cgroups);
	order_free(&scan->queue.order);
}
