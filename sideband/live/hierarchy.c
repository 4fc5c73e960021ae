// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hierarchy.h"
#include "proc.h"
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

/* In the text of a /proc/PID/cgroup. If it is of version 1, @controllers gets its list. */
static uint32_t find_id(char *text, char **controllers)
{
	char *line;

	while ((line = strsep(&text, "\n"))) {
		uint32_t id = strtoul(line, &line, 10);

		if (*line++ == ':' && names_controller(line, ":")) {
			*controllers = strsep(&line, ":");
			return id;
		}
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

/* mountinfo also lists a mount that another one covers. */
static int open_mount(const char *path, uint64_t id)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct statx info;

	if (fd >= 0 && !statx(fd, "", AT_EMPTY_PATH, STATX_MNT_ID, &info) && info.stx_mnt_id != id)
		close_fd(&fd);
	return fd;
}

/* Keeps the mount that shows the most. One from outside our cgroup namespace starts with "/..". */
static int consider_mount(struct hierarchy *hierarchy, char *line)
{
	uint64_t id = strtoull(line, NULL, 10);
	char *root = NULL, *mount;
	int fd;

	for (int field = 0; field < 4; field++)
		root = strsep(&line, " ");
	mount = strsep(&line, " ");
	if (!mount || path_beneath(root, "/.."))
		return 0;
	root += !strcmp(unescape(root), "/");
	if (hierarchy->root && strlen(hierarchy->root) <= strlen(root))
		return 0;
	fd = open_mount(unescape(mount), id);
	return fd < 0 ? 0 : use_mount(hierarchy, fd, root, mount);
}

static int find_namespace(struct hierarchy *hierarchy, int proc_fd, char *controllers)
{
	struct stat namespace;
	int fd;

	if (fstatat(proc_fd, "thread-self/ns/cgroup", &namespace, 0) ||
	    namespace.st_ino == FIRST_NAMESPACE) {
		hierarchy->namespace_root = strdup("");
		return hierarchy->namespace_root ? 0 : fail_no_memory();
	}
	hierarchy->in_namespace = true;
	/* Only here, as a mount in the first namespace would reset the hierarchy's options. */
	if (hierarchy->fd >= 0)
		return 0;
	fd = hierarchy->id ? mount_detached("cgroup", controllers) :
			     mount_detached("cgroup2", NULL);
	return fd < 0 ? 0 : use_mount(hierarchy, fd, "", "/sys/fs/cgroup");
}

static int find_mount(struct hierarchy *hierarchy, int proc_fd)
{
	FILE *mounts = proc_open_file(proc_fd, "thread-self/mountinfo");
	size_t capacity = 0;
	char *line = NULL;
	int error = 0;

	if (!mounts)
		return fail(-errno, "cannot read /proc/self/mountinfo: %m");
	while (!error && getline(&line, &capacity, mounts) > 0)
		if (mounts_ours(hierarchy, line))
			error = consider_mount(hierarchy, line);
	free(line);
	fclose(mounts);
	return error;
}

int hierarchy_open(struct hierarchy *hierarchy, int proc_fd)
{
	char text[4 * PATH_MAX], *controllers = NULL;

	read_text_at(proc_fd, "thread-self/cgroup", text, sizeof(text));
	*hierarchy = (struct hierarchy){ .id = find_id(text, &controllers), .fd = -1 };
	return find_mount(hierarchy, proc_fd) ?: find_namespace(hierarchy, proc_fd, controllers);
}

void hierarchy_close(struct hierarchy *hierarchy)
{
	close_fd(&hierarchy->fd);
	free(hierarchy->mount);
	free(hierarchy->root);
	free(hierarchy->namespace_root);
	hierarchy->mount = hierarchy->root = hierarchy->namespace_root = NULL;
}

const char *path_beneath(const char *path, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(path, prefix, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

const char *hierarchy_way_to(const struct hierarchy *hierarchy, const char *path)
{
	const char *rest = hierarchy->fd < 0 ? NULL : path_beneath(path, hierarchy->root);

	if (!rest)
		return NULL;
	return rest[0] && rest[1] ? rest + 1 : ".";
}

uint64_t hierarchy_find_id(const struct hierarchy *hierarchy, const char *path)
{
	const char *way = hierarchy_way_to(hierarchy, path);
	struct stat info;

	if (!way || fstatat(hierarchy->fd, way, &info, 0) || !S_ISDIR(info.st_mode))
		return 0;
	return info.st_ino;
}

const char *hierarchy_localize(struct hierarchy *hierarchy, uint64_t id, const char *path)
{
	/* Nothing tells where a namespace starts, but for the end of the path that has this id. */
	for (const char *end = path; !hierarchy->namespace_root && end; end = strchr(end + 1, '/'))
		if (hierarchy_find_id(hierarchy, end) == id)
			hierarchy->namespace_root = strndup(path, end - path);
	return hierarchy->namespace_root ? path_beneath(path, hierarchy->namespace_root) : NULL;
}
