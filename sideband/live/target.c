// SPDX-License-Identifier: GPL-2.0-only
/* Checks a target against the running system, and keeps it for the start. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "live.h"

#define KNOWN_FLAGS (SBMON_TARGET_ALL | SBMON_TARGET_TREE | SBMON_TARGET_NO_INHERIT)

static int check_tasks(const struct numbers *numbers, const char *what)
{
	for (size_t i = 0; i < numbers->count; i++)
		if (kill(numbers->all[i], 0) && errno == ESRCH)
			return fail(-ESRCH,
				    "there is no %s %d in this pid namespace: check the id with ps",
				    what, numbers->all[i]);
	return 0;
}

static int check(const struct target *target)
{
	const struct numbers *cpus = &target->cpus;

	if (target->flags & SBMON_TARGET_ALL && !target_is_all(target))
		return fail(-EINVAL,
			    "the target is both the whole machine and a part of it: choose one");
	if (target->flags & SBMON_TARGET_TREE && !target->pids.count)
		return fail(-EINVAL, "a tree needs a process to start from: name one");
	if (cpus->count && cpus->all[cpus->count - 1] >= get_nprocs_conf())
		return fail(-ENODEV, "there is no CPU %d: this machine has 0-%d",
			    cpus->all[cpus->count - 1], get_nprocs_conf() - 1);
	return check_tasks(&target->pids, "process") ?: check_tasks(&target->tids, "thread");
}

struct resolution {
	const struct hierarchy *hierarchy;
	FILE *list;
};

static int check_exists(const struct hierarchy *hierarchy, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/%s", name);
	if (hierarchy_find_id(hierarchy, path))
		return 0;
	return fail(-ENOENT,
		    "there is no cgroup '%s' in %s: check the name, or write '%s$' to wait for it",
		    name, hierarchy->mount, name);
}

static int resolve_item(const char *item, void *context)
{
	const struct resolution *resolution = context;
	const struct hierarchy *hierarchy = resolution->hierarchy;
	const char *rest = path_beneath(item, hierarchy->mount);
	struct patterns patterns = {};
	char *name;
	int error;

	if (rest)
		item = *rest ? rest : "/";
	if (asprintf(&name, "%s%s", rest ? hierarchy->root : "", item) < 0)
		return fail_no_memory();
	error = patterns_parse_cgroups(&patterns, name);
	if (!error && !patterns.all[0]->regex)
		error = check_exists(hierarchy, patterns.all[0]->text);
	fprintf(resolution->list, "%s,", name);
	patterns_release(&patterns);
	free(name);
	return error;
}

int live_resolve_cgroups(struct sbmon *mon, const char *list, char **resolved)
{
	const struct hierarchy *hierarchy = live_hierarchy(mon);
	struct resolution resolution = { .hierarchy = hierarchy };
	size_t size;
	int error;

	*resolved = NULL;
	if (hierarchy->fd < 0)
		return fail(
			-ENOENT,
			"no cgroup hierarchy with the perf_event controller is mounted: mount cgroup2, or cgroup with -o perf_event");
	resolution.list = open_memstream(resolved, &size);
	if (!resolution.list)
		return fail_no_memory();
	error = list_split(list, resolve_item, &resolution);
	if (fclose(resolution.list) && !error)
		error = fail_no_memory();
	if (error) {
		free(*resolved);
		*resolved = NULL;
	}
	return error;
}

static int keep(struct live *live, const struct sbmon_target *spec)
{
	struct target target;
	int error = target_parse(&target, spec);

	if (error)
		return error;
	error = check(&target) ?: target_to_record(spec, &live->target, &live->target_size);
	if (!error && spec->command)
		error = command_set(&live->command, spec->command);
	if (error) {
		target_release(&target);
		free(live->target);
		live->target = NULL;
		return error;
	}
	/* Producers look at it before the record that carries it has been applied. */
	live->state->target = target;
	return 0;
}

int sbmon_watch(struct sbmon *mon, const struct sbmon_target *target)
{
	struct sbmon_target spec;
	char *cgroups = NULL;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&spec, sizeof(spec), target);

	if (error)
		return error;
	if (live_of(mon)->target)
		return fail(-EALREADY,
			    "the handle has its target already: name all of it in one call");
	if (spec.flags & ~(uint64_t)KNOWN_FLAGS)
		return fail(-EINVAL, "a target flag is unknown to libsbmon %s", sbmon_version());

	if (spec.cgroups) {
		error = live_resolve_cgroups(mon, spec.cgroups, &cgroups);
		spec.cgroups = cgroups;
	}
	error = error ?: keep(live_of(mon), &spec);
	free(cgroups);
	return error;
}

int sbmon_wait_command(struct sbmon *mon, int signal)
{
	if (mon->opts.input)
		return fail(-ECHILD, "a replay has no command");
	return command_wait(&live_of(mon)->command, signal);
}
