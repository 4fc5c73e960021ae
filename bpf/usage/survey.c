// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "survey.h"
#include "usage/records.h"
#include "util.h"

#define HOOK(type) ((type) < 64 ? 1ULL << (type) : 0)
#define MAX_PER_HOOK 64 /* the kernel's limit */
#define MAX_KIND 32

struct survey {
	struct sbmon *mon;
	struct record_usage_holder holders[256];
	size_t nr_holders;
};

void survey_plan_add(struct survey_plan *plan, const struct usage_item *prog)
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

void survey_note(struct sbmon *mon, uint32_t id, const char *kind, const char *target)
{
	union {
		struct record_usage_attachment note;
		char room[sizeof(struct record_usage_attachment) + MAX_KIND + PATH_MAX];
	} body;
	char *end = body.room + sizeof(body.note);

	body.note.id = id;
	end += 1 + sprintf(end, "%.*s", MAX_KIND - 1, kind);
	end += 1 + sprintf(end, "%.*s", PATH_MAX - 1, target);
	live_note(mon, NULL, RECORD_USAGE_ATTACHMENT, &body, end - body.room);
}

static void flush_holders(struct survey *survey)
{
	if (survey->nr_holders)
		live_note(survey->mon, NULL, RECORD_USAGE_HOLDERS, survey->holders,
			  survey->nr_holders * sizeof(*survey->holders));
	survey->nr_holders = 0;
}

static void add_holder(struct survey *survey, const struct tie_item *tie)
{
	struct record_usage_holder *holder = &survey->holders[survey->nr_holders++];

	*holder = (struct record_usage_holder){ .id = tie->id, .pid = (int32_t)tie->number };
	copy_comm(holder->comm, tie->name, sizeof(holder->comm));
	if (survey->nr_holders == ARRAY_SIZE(survey->holders))
		flush_holders(survey);
}

static const char *kind_name(uint32_t kind)
{
	/* The link types that our oldest libbpf has no names for. */
	static const char *const newer[] = { "netfilter", "tcx", "uprobe_multi", "netkit",
					     "sockmap" };
	uint32_t index = kind - (BPF_LINK_TYPE_STRUCT_OPS + 1);

	if (kind == TIE_SOCKET)
		return "socket";
	if (kind == TIE_TAIL_CALL)
		return "tail_call";
	if (index < ARRAY_SIZE(newer))
		return newer[index];
	return libbpf_bpf_link_type_str(kind) ?: "link";
}

static int visit_tie(const void *item, void *context)
{
	const struct tie_item *tie = item;
	struct survey *survey = context;
	const char *target = tie->name;

	if (tie->kind == TIE_HOLDER) {
		add_holder(survey, tie);
		return 0;
	}
	/* Programs attach to cgroup v2, whose ids mean nothing in a table of v1. */
	if (tie->kind == BPF_LINK_TYPE_CGROUP && !live_hierarchy(survey->mon)->id) {
		const struct sbmon_cgroup *cgroup = sbmon_find_cgroup(survey->mon, tie->number);

		target = cgroup ? cgroup->path : "";
	}
	survey_note(survey->mon, tie->id, kind_name(tie->kind), target);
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
			survey_note(mon, ids[i], "cgroup", path);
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

int survey_run(struct sbmon *mon, const struct sbmon_bpf *skeleton, const struct survey_plan *plan)
{
	const struct bpf_program *iterators[] = { skeleton->progs.sbmon_ties_links,
						  skeleton->progs.sbmon_ties_files,
						  skeleton->progs.sbmon_ties_tails };
	struct survey survey = { .mon = mon };

	for (size_t i = 0; i < ARRAY_SIZE(iterators); i++) {
		int error =
			object_iterate(iterators[i], sizeof(struct tie_item), visit_tie, &survey);

		if (error)
			return error;
	}
	flush_holders(&survey);
	ask_cgroups(mon, plan->cgroup_hooks);
	return plan->xdp || plan->tc ? survey_devices(mon, plan) : 0;
}
