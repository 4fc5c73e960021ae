// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "elf_file.h"
#include "util.h"

/* A sparse file can claim any size, and libelf would allocate it. */
#define MAX_SEGMENTS 256
#define MAX_SECTION_NAMES_SIZE (16 << 20)
#define MAX_NOTES_SIZE 65536
#define MAX_NOTE_SECTIONS 64
#define MIN_CREDIT (1 << 20)
#define MAX_COMPRESSION 16

/* Reading a file of /proc or /sys can wait, or do things. */
static bool is_regular(int fd, struct stat *status)
{
	struct statfs system;

	return !fstat(fd, status) && S_ISREG(status->st_mode) && status->st_size &&
	       !fstatfs(fd, &system) && system.f_type != PROC_SUPER_MAGIC &&
	       system.f_type != SYSFS_MAGIC;
}

/* Only through /proc can the very file be opened, whatever its path has become meanwhile. */
static int reopen(int place, int directory, const char *path, int flags, struct stat *status)
{
	const int reading = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
	char link[FD_LINK_SIZE];
	int fd;

	snprintf(link, sizeof(link), FD_LINK_FORMAT, place);
	fd = open(link, reading);
	if (fd >= 0 || errno != ENOENT)
		return fd < 0 ? -errno : fd;

	/* A report needs no /proc. */
	fd = openat(directory, path, reading | flags);
	if (fd >= 0 && is_regular(fd, status))
		return fd;
	close_fd(&fd);
	return -ENOENT;
}

int open_regular(int directory, const char *path, int flags, struct stat *status)
{
	/* Look first: to open a device is already to use it. */
	int place = openat(directory, path, O_PATH | O_CLOEXEC | flags), fd;

	if (place < 0)
		return -errno;
	fd = is_regular(place, status) ? reopen(place, directory, path, flags, status) : -EINVAL;
	close(place);
	return fd;
}

int dup_unpinned(int fd)
{
	int tree = open_tree(fd, "", AT_EMPTY_PATH | OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), copy;
	char link[FD_LINK_SIZE];

	snprintf(link, sizeof(link), FD_LINK_FORMAT, tree);
	copy = tree < 0 ? -1 : open(link, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close_fd(&tree);
	return copy < 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : copy;
}

int64_t file_time_ns(const struct timespec *time)
{
	__int128 ns = (__int128)time->tv_sec * NSEC_PER_SEC + time->tv_nsec;

	return ns > INT64_MAX ? INT64_MAX : ns < 0 ? 0 : (int64_t)ns;
}

void build_id_set(struct build_id *id, const void *bytes, size_t size)
{
	*id = (struct build_id){ .size = size < BUILD_ID_MAX ? size : BUILD_ID_MAX };
	if (size)
		memcpy(id->bytes, bytes, id->size);
}

/* Older perfs fill a short id up with zeros, and do not tell its size. */
bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && !memcmp(a->bytes, b->bytes, BUILD_ID_MAX);
}

void build_id_to_hex(const struct build_id *id, char hex[BUILD_ID_HEX_SIZE])
{
	*hex = '\0';
	for (size_t i = 0; i < id->size; i++)
		snprintf(hex + 2 * i, 3, "%02x", id->bytes[i]);
}

static void search_notes(struct build_id *id, const char *notes, size_t size, size_t alignment)
{
	const size_t round = alignment == 8 ? 7 : 3;
	GElf_Nhdr note;

	for (size_t at = 0; at + sizeof(note) <= size;) {
		size_t name = at + sizeof(note), body;

		memcpy(&note, notes + at, sizeof(note));
		body = (name + note.n_namesz + round) & ~round;
		if (body + note.n_descsz > size)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			build_id_set(id, notes + body, note.n_descsz);
			return;
		}
		at = (body + note.n_descsz + round) & ~round;
	}
}

void build_id_of_kernel(struct build_id *id)
{
	char notes[4096];
	int size = read_text_at(AT_FDCWD, "/sys/kernel/notes", notes, sizeof(notes));

	*id = (struct build_id){};
	search_notes(id, notes, size < 0 ? 0 : size, 4);
}

static void search_chunk(struct elf_file *file, uint64_t offset, uint64_t size, size_t alignment)
{
	Elf_Data *data;

	if (file->build_id.size || size > MAX_NOTES_SIZE)
		return;
	data = elf_getdata_rawchunk(file->elf, (int64_t)offset, size, ELF_T_BYTE);
	if (data)
		search_notes(&file->build_id, data->d_buf, data->d_size, alignment);
}

/* A debug file's segments are stale, and a program may have no sections. */
static void find_build_id(struct elf_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	for (int seen = 0; seen < MAX_NOTE_SECTIONS && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE) {
			search_chunk(file, header.sh_offset, header.sh_size, header.sh_addralign);
			seen++;
		}
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			search_chunk(file, segment.p_offset, segment.p_filesz, segment.p_align);
}

/* Asked before libelf sees the file, since that allocates for each section at once. */
static bool has_modest_header(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	/* With a count of 0, the true one is elsewhere and has no bound. */
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return header.narrow.e_shnum || !header.narrow.e_shoff;
	return header.wide.e_shnum || !header.wide.e_shoff;
}

static int examine(struct elf_file *file)
{
	GElf_Ehdr header;
	GElf_Shdr names;
	size_t index;

	if (!gelf_getehdr(file->elf, &header) || header.e_type == ET_CORE ||
	    header.e_phnum > MAX_SEGMENTS || elf_getshdrstrndx(file->elf, &index) ||
	    (gelf_getshdr(elf_getscn(file->elf, index), &names) &&
	     (names.sh_size > MAX_SECTION_NAMES_SIZE || names.sh_flags & SHF_COMPRESSED))) {
		elf_file_close(file);
		return -ENOEXEC;
	}
	find_build_id(file);
	return 0;
}

int elf_file_adopt(struct elf_file *file, int fd)
{
	*file = (struct elf_file){ .fd = fd };
	elf_version(EV_CURRENT);
	if (!fstat(fd, &file->status) && has_modest_header(fd))
		file->elf = elf_begin(fd, ELF_C_READ, NULL);
	return examine(file);
}

int elf_file_open(struct elf_file *file, int directory, const char *path)
{
	int fd = open_regular(directory, path, 0, &file->status);

	if (fd >= 0)
		return elf_file_adopt(file, fd);
	*file = (struct elf_file){ .fd = -1 };
	return fd;
}

int elf_file_open_image(struct elf_file *file, void *image, size_t size)
{
	*file = (struct elf_file){ .fd = -1 };
	elf_version(EV_CURRENT);
	file->elf = elf_memory(image, size);
	return examine(file);
}

int elf_file_open_vdso(struct elf_file *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	ElfW(Ehdr) *image = (void *)getauxval(AT_SYSINFO_EHDR);

	/* The section headers come last. */
	return elf_file_open_image(
		file, image,
		image ? image->e_shoff + (size_t)image->e_shnum * image->e_shentsize : 0);
}

int elf_file_dup(struct elf_file *file, const struct elf_file *other)
{
	size_t size = 0;
	int error;

	if (other->fd < 0) {
		void *image = elf_rawfile(other->elf, &size);

		return elf_file_open_image(file, image, size);
	}
	error = elf_file_adopt(file, fcntl(other->fd, F_DUPFD_CLOEXEC, 0));
	file->status = other->status;
	return error;
}

bool elf_file_read(const struct elf_file *file, uint64_t offset, void *to, size_t size)
{
	size_t image_size = 0;
	const char *image;

	if (file->fd >= 0)
		return pread(file->fd, to, size, (off_t)offset) == (ssize_t)size;
	image = elf_rawfile(file->elf, &image_size);
	return offset < image_size && size <= image_size - offset &&
	       memcpy(to, image + offset, size);
}

/* Sections are compressed, and so are file systems. Some of those count no blocks. */
uint64_t elf_file_credit(const struct elf_file *file)
{
	size_t held = file->status.st_blocks ? file->status.st_blocks * 512 : file->status.st_size;

	if (file->fd < 0)
		elf_rawfile(file->elf, &held);
	return MIN_CREDIT + MAX_COMPRESSION * MIN(held, UINT32_MAX);
}

bool elf_file_is_intact(const struct elf_file *file)
{
	struct stat now;

	return file->fd < 0 || (!fstat(file->fd, &now) && now.st_size == file->status.st_size &&
				!memcmp(&now.st_mtim, &file->status.st_mtim, sizeof(now.st_mtim)));
}

void elf_file_detach(struct elf_file *file)
{
	if (file->fd >= 0)
		elf_cntl(file->elf, ELF_C_FDDONE);
	close_fd(&file->fd);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	file->elf = NULL;
	close_fd(&file->fd);
}

bool elf_offset_to_address(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	return false;
}

bool elf_address_to_offset(Elf *elf, uint64_t address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	return false;
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return "";
	return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Data *elf_read_section(Elf_Scn *section, size_t max_size)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_size > max_size ||
	    header.sh_type == SHT_NOBITS || header.sh_flags & SHF_COMPRESSED)
		return NULL;
	return elf_getdata(section, NULL);
}

Elf_Scn *elf_find_section(Elf *elf, const char *name)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    !strcmp(elf_section_name(elf, &header), name))
			return section;
	return NULL;
}
