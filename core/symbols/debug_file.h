/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds files by build id, on this machine only. libdwfl's own search is not
 * used: it opens whatever a path names, and asks debuginfod servers.
 */
#ifndef CORE_SYMBOLS_DEBUG_FILE_H
#define CORE_SYMBOLS_DEBUG_FILE_H

#include "binary.h"

/* DIRECTORY/.build-id/ab/cdef@suffix, for the directory at @index. False past the last. */
bool build_id_path(const struct search *search, size_t index, const struct build_id *id,
		   const char *suffix, char path[PATH_MAX]);

/* A copy of the binary itself, which perf's cache keeps under the name @leaf. */
int copy_open(const struct binary *binary, const char *leaf, struct elf_file *file);

/* The separate debug file of @program, which is @binary's file. */
int debug_file_open(const struct binary *binary, const struct mapping_owner *owner,
		    const struct elf_file *program, struct elf_file *debug);

/* The file that dwz moved the shared parts of a debug file to. @path may be relative to it. */
int shared_debug_file_open(const struct search *search, const struct build_id *id, const char *path,
			   const struct elf_file *debug, struct elf_file *shared);

#endif
