/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens files whose paths come from strangers. They are read and never mapped,
 * as a file that shrinks under a mapping kills its reader. Safe in any thread.
 */
#ifndef CORE_SYMBOLS_ELF_FILE_H
#define CORE_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* Records have room for no more, so a longer id is known by its beginning. */
#define BUILD_ID_MAX 20
#define BUILD_ID_HEX_SIZE (2 * BUILD_ID_MAX + 1)

#define FD_LINK_FORMAT "/proc/thread-self/fd/%d"
#define FD_LINK_SIZE 40

struct build_id {
	uint8_t bytes[BUILD_ID_MAX]; /* filled up with zeros */
	uint32_t size;		     /* 0 if there is none */
};

struct elf_file {
	Elf *elf; /* reads each section when it is first asked for */
	int fd;	  /* -1 for an image in memory */
	struct stat status;
	struct build_id build_id;
};

/* A descriptor, or a negative errno for all but a regular file that holds data. */
int open_regular(int directory, const char *path, int flags, struct stat *status);

/*
 * Another descriptor of the file or folder, for keeping. Where permitted, it is on a
 * private copy of the mount, so that it makes nobody's umount fail. -1 on failure.
 */
int dup_unpinned(int fd);

/* Since the epoch. A file's owner can set any time, so it is clamped. */
int64_t file_time_ns(const struct timespec *time);

/* Each fails, without setting sbmon_error(), for all but a plausible ELF file. */
int elf_file_open(struct elf_file *file, int directory, const char *path);
int elf_file_adopt(struct elf_file *file, int fd); /* closes @fd on failure */
int elf_file_open_image(struct elf_file *file, void *image, size_t size);
int elf_file_open_vdso(struct elf_file *file); /* this process's */
/* Another reader of the same file, which has read none of its sections yet. */
int elf_file_dup(struct elf_file *file, const struct elf_file *other);

/* False unless all of it is there. */
bool elf_file_read(const struct elf_file *file, uint64_t offset, void *to, size_t size);

/* How much memory what it claims to hold may take, going by the room that it has on disk. */
uint64_t elf_file_credit(const struct elf_file *file);

/* Whether the file is as it was when opened. Ask after reading, and before believing it. */
bool elf_file_is_intact(const struct elf_file *file);

/* Closes the descriptor. The sections that were read stay valid until elf_file_close(). */
void elf_file_detach(struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* Between a place in the file and the address that it was linked for; false if not loaded. */
bool elf_offset_to_address(Elf *elf, uint64_t offset, uint64_t *address);
bool elf_address_to_offset(Elf *elf, uint64_t address, uint64_t *offset);

/* The first section of this name that has contents; NULL if there is none. */
Elf_Scn *elf_find_section(Elf *elf, const char *name);
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* NULL if @section is, or if it is compressed or larger than @max_size. */
Elf_Data *elf_read_section(Elf_Scn *section, size_t max_size);

void build_id_set(struct build_id *id, const void *bytes, size_t size);
bool build_id_equal(const struct build_id *a, const struct build_id *b);
void build_id_to_hex(const struct build_id *id, char hex[BUILD_ID_HEX_SIZE]);
/* The running kernel's. */
void build_id_of_kernel(struct build_id *id);

#endif
