// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hierarchy.h"
#include "list.h"
#include "pattern.h"
#include "util.h"

#define CONTROLLER "perf_event"
#define FIRST_NAMESPACE 0xeffffffb /* its inode number is fixed */

/* Whether a comma-separated list, which ends at one of @ends, names our controller. */
static bool names_controller(const char *list, const char *ends)
{
	const char *end = list + strcspn(list, ends);

	for (size_t length; list < end; list += length + 1) {
		length = strcspn(list, ",: \n");
		if (length == strlen(CONTROLLER) && !strncmp(list, CONTROLLER, length))
			return true;
	}
	return false;
}

static uint32_t find_id(int proc_fd)
{
	char text[4 * PATH_MAX], *rest = text, *line;

	read_text_at(proc_fd, "self/cgroup", text, sizeof(text));
	while ((line = strsep(&rest, "\n"))) {
		uint32_t id = strtoul(line, &line, 10);

		if (*line == ':' && names_controller(line + 1, ":"))
			return id;
	}
	return 0;
}

const char *hierarchy_find_path(const struct hierarchy *hierarchy, char *text)
{
	char *line;

	while ((line = strsep(&text, "\n")))
		if (strtoul(line, &line, 10) == hierarchy->id && *line == ':')
			return strchr(line, '/');
	return NULL;
}

/* mountinfo writes blanks and backslashes in octal. */
static char *unescape(char *field)
{
	char *to = field;

	for (const char *from = field; *from; to++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return field;
}

static bool mounts_ours(const struct hierarchy *hierarchy, const char *line)
{
	const char *type = strstr(line, hierarchy->id ? " - cgroup " : " - cgroup2 ");

	return type && (!hierarchy->id || names_controller(strrchr(type, ' ') + 1, "\n"));
}

static int use_mount(struct hierarchy *hierarchy, int fd, const char *root, const char *mount)
{
	hierarchy_close(hierarchy);
	hierarchy->fd = fd;
	hierarchy->root = strdup(root);
	hierarchy->mount = strdup(mount);
	return hierarchy->root && hierarchy->mount ? 0 : fail_no_memory();
}

/* Keeps the mount that shows the most. One from outside our cgroup namespace starts with "/..". */
static int consider_mount(struct hierarchy *hierarchy, char *line)
{
	char *root = NULL, *mount;
	int fd;

	for (int field = 0; field < 4; field++)
		root = strsep(&line, " ");
	mount = strsep(&line, " ");
	if (!mount || !strncmp(root, "/..", 3))
		return 0;
	root += !strcmp(unescape(root), "/");
	if (hierarchy->root && strlen(hierarchy->root) <= strlen(root))
		return 0;
	fd = open(unescape(mount), O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return 0;

	return use_mount(hierarchy, fd, root, mount);
}

int mount_detached(const char *type)
{
	int context = fsopen(type, FSOPEN_CLOEXEC), fd = -1;

	if (context >= 0 && !fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		fd = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close_fd(&context);
	return fd;
}

static int find_namespace(struct hierarchy *hierarchy, int proc_fd)
{
	struct stat namespace;
	int fd;

	if (fstatat(proc_fd, "self/ns/cgroup", &namespace, 0) ||
	    namespace.st_ino == FIRST_NAMESPACE) {
		hierarchy->namespace_root = strdup("");
		return hierarchy->namespace_root ? 0 : fail_no_memory();
	}
	/* Only here, as a mount in the first namespace would reset the hierarchy's options. */
	fd = hierarchy->fd < 0 && !hierarchy->id ? mount_detached("cgroup2") : -1;
	return fd < 0 ? 0 : use_mount(hierarchy, fd, "", "/sys/fs/cgroup");
}

int hierarchy_open(struct hierarchy *hierarchy, int proc_fd)
{
	int fd = openat(proc_fd, "self/mountinfo", O_RDONLY | O_CLOEXEC), error = 0;
	FILE *mounts = fd < 0 ? NULL : fdopen(fd, "r");
	size_t capacity = 0;
	char *line = NULL;

	*hierarchy = (struct hierarchy){ .id = find_id(proc_fd), .fd = -1 };
	if (!mounts) {
		error = fail(-errno, "cannot read /proc/self/mountinfo: %m");
		close_fd(&fd);
		return error;
	}
	while (!error && getline(&line, &capacity, mounts) > 0)
		if (mounts_ours(hierarchy, line))
			error = consider_mount(hierarchy, line);
	free(line);
	fclose(mounts);
	return error ?: find_namespace(hierarchy, proc_fd);
}

void hierarchy_close(struct hierarchy *hierarchy)
{
	close_fd(&hierarchy->fd);
	free(hierarchy->mount);
	free(hierarchy->root);
	free(hierarchy->namespace_root);
	hierarchy->mount = hierarchy->root = hierarchy->namespace_root = NULL;
}

/* What follows the folder @prefix in @path; NULL if it lies elsewhere. */
static const char *beneath(const char *path, const char *prefix)
{
	size_t length = strlen(prefix);

	return !strncmp(path, prefix, length) && (!path[length] || path[length] == '/') ?
		       path + length :
		       NULL;
}

/* The way from the mount to the cgroup at @path; NULL if it does not show there. */
static const char *from_mount(const struct hierarchy *hierarchy, const char *path)
{
	const char *rest = beneath(path, hierarchy->root);

	return rest && rest[0] && rest[1] ? rest + 1 : rest ? "." : NULL;
}

uint64_t hierarchy_find_id(const struct hierarchy *hierarchy, const char *path)
{
	const char *way = hierarchy->fd < 0 ? NULL : from_mount(hierarchy, path);
	struct stat info;

	return way && !fstatat(hierarchy->fd, way, &info, 0) && S_ISDIR(info.st_mode) ?
		       info.st_ino :
		       0;
}

const char *hierarchy_localize(struct hierarchy *hierarchy, uint64_t id, const char *path)
{
	/* Nothing tells where a namespace starts, but for the end of the path that has this id. */
	for (const char *end = path; !hierarchy->namespace_root && end; end = strchr(end + 1, '/'))
		if (hierarchy_find_id(hierarchy, end) == id)
			hierarchy->namespace_root = strndup(path, end - path);
	return hierarchy->namespace_root ? beneath(path, hierarchy->namespace_root) : NULL;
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
	const char *rest = beneath(item, hierarchy->mount);
	struct patterns patterns = {};
	char *name;
	int error;

	if (asprintf(&name, "%s%s", rest ? hierarchy->root : "",
		     rest && !*rest ? "/" :
		     rest	    ?:
				      item) < 0)
		return fail_no_memory();
	error = patterns_parse_cgroups(&patterns, name);
	if (!error && !patterns.all[0]->regex)
		error = check_exists(hierarchy, patterns.all[0]->text);
	fprintf(resolution->list, "%s,", name);
	patterns_release(&patterns);
	free(name);
	return error;
}

int hierarchy_resolve(const struct hierarchy *hierarchy, const char *list, char **resolved)
{
	struct resolution resolution = { .hierarchy = hierarchy };
	size_t size;
	int error;

	*resolved = NULL;
	if (hierarchy->fd < 0)
		return fail(-ENOENT,
			    "no cgroup hierarchy with the " CONTROLLER
			    " controller is mounted: mount cgroup2, or cgroup with -o " CONTROLLER);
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

struct walk {
	const struct hierarchy *hierarchy;
	void (*visit)(uint64_t id, const char *path, void *context);
	void *context;
	char **parents; /* those yet to be read */
	size_t count, capacity;
	int missed;
};

static int visit_cgroup(struct walk *walk, int directory, const char *name, const char *path)
{
	struct stat info;

	if (fstatat(directory, name, &info, 0)) {
		walk->missed += errno != ENOENT;
		return 0;
	}
	walk->visit(info.st_ino, *path ? path : "/", walk->context);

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
	int fd = openat(walk->hierarchy->fd, from_mount(walk->hierarchy, parent),
			O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *directory = fd < 0 ? NULL : fdopendir(fd);
	struct dirent *entry;
	char path[PATH_MAX];
	int error = 0;

	if (!directory) {
		/* A cgroup that is closed to this user is no loss of ours. */
		walk->missed += errno != ENOENT && errno != EACCES;
		close_fd(&fd);
		return 0;
	}
	while (!error && (entry = readdir(directory))) {
		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		if (snprintf(path, sizeof(path), "%s/%s", parent, entry->d_name) < PATH_MAX)
			error = visit_cgroup(walk, fd, entry->d_name, path);
		else
			walk->missed++;
	}
	closedir(directory);
	return error;
}

int hierarchy_walk(const struct hierarchy *hierarchy,
		   void (*visit)(uint64_t id, const char *path, void *context), void *context)
{
	struct walk walk = { .hierarchy = hierarchy, .visit = visit, .context = context };
	int error =
		hierarchy->fd < 0 ? 0 : visit_cgroup(&walk, hierarchy->fd, ".", hierarchy->root);

	for (size_t i = 0; i < walk.count; i++) {
		if (!error)
			error = visit_children(&walk, walk.parents[i]);
		free(walk.parents[i]);
	}
	free(walk.parents);
	return error ?: walk.missed;
}
