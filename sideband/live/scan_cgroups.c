// SPDX-License-Identifier: GPL-2.0-only
/* A scan's walk over the cgroups, parents first. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "live.h"

struct walk {
	const struct hierarchy *hierarchy;
	struct scan *scan;
	char **parents; /* those yet to be read */
	size_t count, capacity;
	size_t found;
	uint64_t missed;
};

/* A cgroup that has gone, or is closed to this user, is no loss of ours. */
static int miss(struct walk *walk, int error)
{
	if (is_shortage(error))
		return fail(error, "cannot list the cgroups: %m");
	walk->missed += error != -ENOENT && error != -EACCES;
	return 0;
}

static int visit_cgroup(struct walk *walk, int directory, const char *name, const char *path)
{
	struct stat info;
	uint64_t id;

	if (fstatat(directory, name, &info, 0))
		return miss(walk, -errno);
	id = info.st_ino;
	emit_kernel_record(&walk->scan->queue, &walk->scan->sample_id, PERF_RECORD_CGROUP, 0, &id,
			   sizeof(id), *path ? path : "/");
	walk->found++;

	/* The link count tells a leaf, which saves reading its dozens of files. */
	if (info.st_nlink == 2)
		return 0;
	if (array_reserve(&walk->parents, &walk->capacity, walk->count + 1, sizeof(char *)))
		return -ENOMEM;
	walk->parents[walk->count] = strdup(path);
	return walk->parents[walk->count++] ? 0 : fail_no_memory();
}

static int visit_children(struct walk *walk, const char *parent)
{
	const struct hierarchy *hierarchy = walk->hierarchy;
	DIR *directory = open_directory_at(hierarchy->fd, hierarchy_way_to(hierarchy, parent));
	struct dirent *entry;
	char path[PATH_MAX];
	int error = 0;

	if (!directory)
		return miss(walk, -errno);
	while (!error && (entry = readdir(directory))) {
		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		if (snprintf(path, sizeof(path), "%s/%s", parent, entry->d_name) < PATH_MAX)
			error = visit_cgroup(walk, dirfd(directory), entry->d_name, path);
		else
			walk->missed++;
	}
	closedir(directory);
	return error;
}

int scan_cgroups(const struct live *live, struct scan *scan, size_t *found)
{
	const struct hierarchy *hierarchy = &live->hierarchy;
	struct walk walk = { .hierarchy = hierarchy, .scan = scan };
	int error = 0;

	if (hierarchy->fd >= 0)
		error = visit_cgroup(&walk, hierarchy->fd, ".", hierarchy->root);
	for (size_t i = 0; i < walk.count; i++) {
		error = error ?: visit_children(&walk, walk.parents[i]);
		free(walk.parents[i]);
	}
	free(walk.parents);
	queue_count_loss(&scan->queue, SBMON_LOSS_CGROUPS, walk.missed);
	*found = walk.found;
	return error;
}
