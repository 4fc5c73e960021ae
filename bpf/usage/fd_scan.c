// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fd_scan.h"
#include "usage/records.h"
#include "util.h"

#define HOOK(type) ((type) < 64 ? 1ULL << (type) : 0)
#define MAX_PER_HOOK 64 /* the kernel's limit */
#define MAX_KIND 32

struct fd_scan {
	struct sbmon *mon;
	struct record_usage_holder holders[256];
	size_t nr_holders;
};

void fd_scan_plan_add(struct fd_scan_plan *plan, const struct usage_item *prog)
{
	switch (prog->type) {
	case BPF_PROG_TYPE_CGROUP_SKB:
		plan->cgroup_hooks |= HOOK(BPF_CGROUP_INET_INGRESS) | HOOK(BPF_CGROUP_INET_EGRESS);
		break;
	case BPF_PROG_TYPE_CGROUP_DEVICE:
		plan->cgroup_hooks |= HOOK(BPF_CGROUP_DEVICE);
		break;
	case BPF_PROG_TYPE_CGROUP_SYSCTL:
		plan->cgroup_hooks |= HOOK(BPF_CGROUP_SYSCTL);
		break;
	case BPF_PROG_TYPE_SOCK_OPS:
		plan->cgroup_hooks |= HOOK(BPF_CGROUP_SOCK_OPS);
		break;
	case BPF_PROG_TYPE_CGROUP_SOCK:
	case BPF_PROG_TYPE_CGROUP_SOCK_ADDR:
	case BPF_PROG_TYPE_CGROUP_SOCKOPT:
		plan->cgroup_hooks |= HOOK(prog->attach_type);
		break;
	default:
		plan->xdp |= prog->type == BPF_PROG_TYPE_XDP;
		plan->tc |= prog->type == BPF_PROG_TYPE_SCHED_CLS;
	}
}

void fd_scan_emit(struct sbmon *mon, uint32_t id, const char *kind, const char *target)
{
	union {
		struct record_usage_attachment fixed;
		char room[sizeof(struct record_usage_attachment) + MAX_KIND + PATH_MAX];
	} body;
	char *end = body.room + sizeof(body.fixed);

	body.fixed.id = id;
	end += 1 + sprintf(end, "%.*s", MAX_KIND - 1, kind);
	end += 1 + sprintf(end, "%.*s", PATH_MAX - 1, target);
	live_note(mon, NULL, RECORD_USAGE_ATTACHMENT, &body, end - body.room);
}

static void flush_holders(struct fd_scan *fd_scan)
{
	if (fd_scan->nr_holders)
		live_note(fd_scan->mon, NULL, RECORD_USAGE_HOLDERS, fd_scan->holders,
			  fd_scan->nr_holders * sizeof(*fd_scan->holders));
	fd_scan->nr_holders = 0;
}

static void add_holder(struct fd_scan *fd_scan, const struct reference_item *reference)
{
	struct record_usage_holder *holder = &fd_scan->holders[fd_scan->nr_holders++];

	*holder = (struct record_usage_holder){ .id = reference->id, .pid = (int32_t)reference->number };
	copy_comm(holder->comm, reference->name, sizeof(holder->comm));
	if (fd_scan->nr_holders == ARRAY_SIZE(fd_scan->holders))
		flush_holders(fd_scan);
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

static int visit_reference(const void *item, void *context)
{
	const struct reference_item *reference = item;
	struct fd_scan *fd_scan = context;
	const char *target = reference->name;

	if (reference->kind == REFERENCE_HOLDER) {
		add_holder(fd_scan, reference);
		return 0;
	}
	/* Programs attach to cgroup v2, whose ids mean nothing in a table of v1. */
	if (reference->kind == BPF_LINK_TYPE_CGROUP && !live_hierarchy(fd_scan->mon)->id) {
		const struct sbmon_cgroup *cgroup = sbmon_find_cgroup(fd_scan->mon, reference->number);

		target = cgroup ? cgroup->path : "";
	}
	fd_scan_emit(fd_scan->mon, reference->id, kind_name(reference->kind), target);
	return 0;
}

/* The cgroup may be gone, and the kernel may lack a hook: then nothing is attached there. */
static void ask_cgroup(struct sbmon *mon, const char *path, const char *relative, uint64_t hooks)
{
	int fd = openat(live_hierarchy(mon)->fd, relative, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (; fd >= 0 && hooks; hooks &= hooks - 1) {
		uint32_t ids[MAX_PER_HOOK], count = MAX_PER_HOOK;

		if (bpf_prog_query(fd, __builtin_ctzll(hooks), 0, NULL, ids, &count))
			continue;
		for (uint32_t i = 0; i < count; i++)
			fd_scan_emit(mon, ids[i], "cgroup", path);
	}
	close_fd(&fd);
}

static void ask_cgroups(struct sbmon *mon, uint64_t hooks)
{
	const struct hierarchy *hierarchy = live_hierarchy(mon);
	const struct sbmon_cgroup *cgroup = NULL;

	if (!hooks || hierarchy->id)
		return;
	while ((cgroup = sbmon_next_cgroup(mon, cgroup))) {
		const char *way = *cgroup->path ? hierarchy_way_to(hierarchy, cgroup->path) : NULL;

		if (way)
			ask_cgroup(mon, cgroup->path, way, hooks);
	}
}

int fd_scan_run(struct sbmon *mon, const struct sbmon_bpf *skeleton, const struct fd_scan_plan *plan)
{
	const struct bpf_program *iterators[] = { skeleton->progs.sbmon_fd_scan_links,
						  skeleton->progs.sbmon_fd_scan_files,
						  skeleton->progs.sbmon_fd_scan_tails };
	struct fd_scan fd_scan = { .mon = mon };

	for (size_t i = 0; i < ARRAY_SIZE(iterators); i++) {
		int error =
			object_iterate(iterators[i], sizeof(struct reference_item), visit_reference, &fd_scan);

		if (error)
			return error;
	}
	flush_holders(&fd_scan);
	ask_cgroups(mon, plan->cgroup_hooks);
	return plan->xdp || plan->tc ? fd_scan_devices(mon, plan) : 0;
}
