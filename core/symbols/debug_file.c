// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "debug_file.h"
#include "util.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

static const char *debug_dir(const struct search *search, size_t index)
{
	if (index < search->nr_debug_dirs)
		return search->debug_dirs[index];
	return index == search->nr_debug_dirs ? SYSTEM_DEBUG_DIR : NULL;
}

bool build_id_path(const struct search *search, size_t index, const struct build_id *id,
		   const char *suffix, char path[PATH_MAX])
{
	const char *directory = debug_dir(search, index);
	char hex[BUILD_ID_HEX_SIZE];

	if (!directory || !id->size)
		return false;
	build_id_to_hex(id, hex);
	snprintf(path, PATH_MAX, "%s/.build-id/%.2s/%s%s", directory, hex, hex + 2, suffix);
	return true;
}

/* Whether the file at the formatted path has this id, in which case it is left open. */
__attribute__((format(printf, 4, 5))) static bool try_path(struct elf_file *file,
							   const struct build_id *id, int directory,
							   const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	if (elf_file_open(file, directory, path))
		return false;
	if (build_id_equal(id, &file->build_id))
		return true;
	elf_file_close(file);
	return false;
}

static bool try_build_id(struct elf_file *file, const struct search *search,
			 const struct build_id *id, const char *suffix)
{
	char path[PATH_MAX];

	for (size_t i = 0; build_id_path(search, i, id, suffix, path); i++)
		if (try_path(file, id, AT_FDCWD, "%s", path))
			return true;
	return false;
}

int copy_open(const struct binary *binary, const char *leaf, struct elf_file *file)
{
	const struct search *search = binary->search;
	const char *name = basename(binary->path);
	char suffix[16];

	snprintf(suffix, sizeof(suffix), "/%s", leaf);
	if (try_build_id(file, search, &binary->build_id, suffix))
		return 0;
	for (size_t i = 0; i < search->nr_debug_dirs; i++)
		if (try_path(file, &binary->build_id, AT_FDCWD, "%s%s", debug_dir(search, i),
			     binary->path) ||
		    try_path(file, &binary->build_id, AT_FDCWD, "%s/%s", debug_dir(search, i),
			     name))
			return 0;
	return -ENOENT;
}

static bool try_debug_link(struct elf_file *debug, const struct binary *binary,
			   const struct elf_file *program)
{
	Elf_Data *data =
		elf_read_section(elf_find_section(program->elf, ".gnu_debuglink"), PATH_MAX);
	int length = (int)(basename(binary->path) - binary->path);
	const struct build_id *id = &program->build_id;
	const char *directory, *link;

	if (!data || !data->d_size || !memchr(data->d_buf, 0, data->d_size))
		return false;
	link = data->d_buf;
	if (try_path(debug, id, AT_FDCWD, "%.*s%s", length, binary->path, link) ||
	    try_path(debug, id, AT_FDCWD, "%.*s.debug/%s", length, binary->path, link))
		return true;
	for (size_t i = 0; (directory = debug_dir(binary->search, i)); i++)
		if (try_path(debug, id, AT_FDCWD, "%s%.*s%s", directory, length, binary->path,
			     link) ||
		    try_path(debug, id, AT_FDCWD, "%s/%s", directory, link))
			return true;
	return false;
}

/* A container has its own debug packages. */
static bool try_root_of(struct elf_file *debug, const struct build_id *id, int proc_fd, int32_t pid)
{
	const struct search system = {};
	char path[PATH_MAX];

	return proc_fd >= 0 && build_id_path(&system, 0, id, ".debug", path) &&
	       try_path(debug, id, proc_fd, "%d/root%s", pid, path);
}

int debug_file_open(const struct binary *binary, const struct mapping_owner *owner,
		    const struct elf_file *program, struct elf_file *debug)
{
	const struct build_id *id = &program->build_id;

	if (try_build_id(debug, binary->search, id, ".debug") ||
	    try_debug_link(debug, binary, program) ||
	    try_build_id(debug, binary->search, id, "/debug") ||
	    try_root_of(debug, id, binary->search->proc_fd, owner->pid))
		return 0;
	return -ENOENT;
}

int shared_debug_file_open(const struct search *search, const struct build_id *id, const char *path,
			   const struct elf_file *debug, struct elf_file *shared)
{
	char link[FD_LINK_SIZE], beside[PATH_MAX] = "";

	snprintf(link, sizeof(link), FD_LINK_FORMAT, debug->fd);
	if (*path != '/' && readlink(link, beside, sizeof(beside) - 1) > 0)
		*basename(beside) = '\0';
	if (try_path(shared, id, AT_FDCWD, "%s%s", beside, path) ||
	    try_build_id(shared, search, id, ".debug"))
		return 0;
	return -ENOENT;
}
