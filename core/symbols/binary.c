// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "binary.h"
#include "debug_file.h"
#include "util.h"

static struct binary *binary_new(struct binaries *binaries, const void *key, size_t key_size)
{
	struct binary *binary = calloc(1, offsetof(struct binary, key) + key_size);
	char *copy;

	if (!binary)
		return NULL;
	copy = memcpy((char *)binary + offsetof(struct binary, key), key, key_size);
	binary->path = copy + sizeof(binary->key);
	binary->search = &binaries->search;
	binary->pinned_fd = -1;
	build_id_set(&binary->build_id, binary->key.build_id, binary->key.build_id_size);
	build_id_to_hex(&binary->build_id, binary->build_id_hex);

	HASH_ADD_KEYPTR(hh, binaries->by_key, copy, key_size, binary);
	if (hash_added(binary))
		return binary;
	free(binary);
	return NULL;
}

struct binary *binaries_get(struct binaries *binaries, const struct record_binary *key,
			    const char *path)
{
	size_t length = strnlen(path, PATH_MAX - 1), size = sizeof(*key) + length + 1;
	char whole[sizeof(*key) + PATH_MAX];
	struct binary *binary;

	memcpy(whole, key, sizeof(*key));
	memcpy(whole + sizeof(*key), path, length);
	whole[size - 1] = '\0';
	HASH_FIND(hh, binaries->by_key, whole, size, binary);
	return binary ?: binary_new(binaries, whole, size);
}

struct binary *binaries_kernel(struct binaries *binaries)
{
	const struct record_binary key = { .kind = BINARY_KERNEL };

	binaries->kernel = binaries->kernel ?: binaries_get(binaries, &key, "[kernel]");
	return binaries->kernel;
}

int binaries_add_debug_dir(struct binaries *binaries, const char *directory)
{
	struct search *search = &binaries->search;

	if (array_reserve(&search->debug_dirs, &search->debug_dirs_capacity,
			  search->nr_debug_dirs + 1, sizeof(*search->debug_dirs)))
		return -ENOMEM;
	search->debug_dirs[search->nr_debug_dirs] = strdup(directory);
	if (!search->debug_dirs[search->nr_debug_dirs])
		return fail_no_memory();
	search->nr_debug_dirs++;
	return 0;
}

static void binary_free(struct binary *binary)
{
	if (binary->pinned_fd >= 0)
		close(binary->pinned_fd);
	table_release(&binary->saved);
	free(binary);
}

void binaries_release(struct binaries *binaries)
{
	hash_destroy(binaries->by_key, binary_free);
	for (size_t i = 0; i < binaries->search.nr_debug_dirs; i++)
		free(binaries->search.debug_dirs[i]);
	free(binaries->search.debug_dirs);
}

/* The device is left out: overlayfs and btrfs tell stat() another than they tell perf. */
static bool is_same_inode(const struct binary *binary, const struct elf_file *file)
{
	const struct timespec *changed = &file->status.st_ctim;
	long generation = 0;

	if (file->status.st_ino != binary->key.inode)
		return false;
	if (binary->key.version && !ioctl(file->fd, FS_IOC_GETVERSION, &generation) &&
	    (uint32_t)generation != (uint32_t)binary->key.version)
		return false;
	/* Unlinking a file changes its ctime, but not its contents. */
	if (!file->status.st_nlink)
		changed = &file->status.st_mtim;
	return !binary->seen_ns || file_time_ns(changed) <= binary->seen_ns;
}

/* Passes on the result of opening @file, unless that is not the binary. */
static int verify(const struct binary *binary, struct elf_file *file, int error)
{
	if (error)
		return error;
	if (binary->build_id.size ? build_id_equal(&binary->build_id, &file->build_id) :
				    is_same_inode(binary, file))
		return 0;
	elf_file_close(file);
	return -ESTALE;
}

int binary_open_by_path(const struct binary *binary, struct elf_file *file)
{
	if (*binary->path != '/')
		return -ENOENT;
	return verify(binary, file, elf_file_open(file, AT_FDCWD, binary->path));
}

static int open_pinned(const struct binary *binary, struct elf_file *file)
{
	int fd = fcntl(binary->pinned_fd, F_DUPFD_CLOEXEC, 0);

	return fd < 0 ? -errno : verify(binary, file, elf_file_adopt(file, fd));
}

static int open_through(const struct binary *binary, const struct mapping_owner *owner,
			struct elf_file *file)
{
	char ways[3][PATH_MAX + 32];
	int error = -ENOENT;

	snprintf(ways[0], sizeof(ways[0]), "%d/map_files/%" PRIx64 "-%" PRIx64, owner->pid,
		 owner->start, owner->end);
	snprintf(ways[1], sizeof(ways[1]), "%d/root/%s", owner->pid, binary->path);
	snprintf(ways[2], sizeof(ways[2]), "%d/exe", owner->pid);
	for (size_t i = 0; error && i < ARRAY_SIZE(ways); i++)
		error = verify(binary, file, elf_file_open(file, binary->search->proc_fd, ways[i]));
	return error;
}

static int open_vdso(const struct binary *binary, const struct mapping_owner *owner,
		     struct elf_file *file)
{
	if (binary->build_id.size)
		return verify(binary, file, elf_file_open_vdso(file));
	/* Ours is the one, unless it is a dump's or a 32-bit process's. */
	if (binary->search->proc_fd < 0 || owner->start <= UINT32_MAX)
		return -ENOENT;
	return elf_file_open_vdso(file);
}

int binary_open(const struct binary *binary, const struct mapping_owner *owner,
		struct elf_file *file)
{
	if (binary->key.kind == BINARY_VDSO)
		return open_vdso(binary, owner, file) ? copy_open(binary, "vdso", file) : 0;
	if (binary->key.kind != BINARY_FILE)
		return -ENOEXEC;
	if (binary->pinned_fd >= 0 && !open_pinned(binary, file))
		return 0;
	if (!binary_open_by_path(binary, file))
		return 0;
	if (binary->search->proc_fd >= 0 && !open_through(binary, owner, file))
		return 0;
	return copy_open(binary, "elf", file);
}
