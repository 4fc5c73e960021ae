// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <stdlib.h>

#include "matcher.h"
#include "shared.h"
#include "util.h"

#define NAMES_PREFIX "sbmon_filter_name_"
#define PATHS_PREFIX "sbmon_filter_path_"

int matcher_plan(struct matcher *matcher, struct sbmon *mon, const struct plan *plan)
{
	const struct target *target = &mon->state.target;
	int error = 0;

	if (target->comm.count)
		error = dfa_build(&matcher->names, &target->comm) ?:
				object_use(mon, NAMES_PREFIX, &matcher->skeleton);
	if (!error && target->cgroups.count && plan->needs & NEED_NEW_CGROUPS)
		error = dfa_build(&matcher->paths, &target->cgroups) ?:
				object_use(mon, PATHS_PREFIX, &matcher->skeleton);
	if (error || !matcher->skeleton)
		return error;
	matcher->skeleton->rodata->filter_name_flags = filter_flags(target_inherits(target));
	bpf_map__set_max_entries(matcher->skeleton->maps.sbmon_filter_name_dfa,
				 matcher->names.count);
	bpf_map__set_max_entries(matcher->skeleton->maps.sbmon_filter_path_dfa,
				 matcher->paths.count);
	return 0;
}

static int upload(const struct dfa *dfa, const struct bpf_map *map)
{
	for (uint32_t i = 0; i < dfa->count; i++)
		if (bpf_map_update_elem(bpf_map__fd(map), &i, &dfa->states[i], BPF_ANY))
			return fail(-errno, "cannot hand the target's patterns to BPF: %m");
	return 0;
}

int matcher_start(struct matcher *matcher, struct sbmon *mon)
{
	int error;

	if (!matcher->skeleton)
		return 0;
	error = upload(&matcher->names, matcher->skeleton->maps.sbmon_filter_name_dfa);
	error = error ?: upload(&matcher->paths, matcher->skeleton->maps.sbmon_filter_path_dfa);
	error = error ?: object_attach(mon, NAMES_PREFIX);
	return error ?: object_attach(mon, PATHS_PREFIX);
}

/* If the map is full, what matches beneath this cgroup joins when its record is read. */
void matcher_add_cgroup(const struct matcher *matcher, const struct sbmon_cgroup *cgroup)
{
	const struct dfa *dfa = &matcher->paths;
	uint32_t state = DFA_START;

	if (!dfa->count || cgroup->targeted || !*cgroup->path)
		return;
	if (cgroup->path[1])
		state = dfa_run(dfa, dfa_run(dfa, state, cgroup->path + 1), "/");
	if (state != DFA_DEAD)
		bpf_map_update_elem(bpf_map__fd(matcher->skeleton->maps.sbmon_filter_path_states),
				    &cgroup->id, &state, BPF_ANY);
}

void matcher_remove_cgroup(const struct matcher *matcher, const struct sbmon_cgroup *cgroup)
{
	if (matcher->paths.count)
		bpf_map_delete_elem(bpf_map__fd(matcher->skeleton->maps.sbmon_filter_path_states),
				    &cgroup->id);
}

void matcher_release(struct matcher *matcher)
{
	free(matcher->names.states);
	free(matcher->paths.states);
}
