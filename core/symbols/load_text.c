// SPDX-License-Identifier: GPL-2.0-only
/* Symbols that come as lines of text: the kernel's, and those of JIT compilers. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "debug_file.h"
#include "load.h"
#include "util.h"

#define MAX_FILE_SIZE (1 << 30)
#define BUFFER_SIZE 65536
/* What follows the last symbol of a module is not listed, and is none of its code. */
#define MAX_KERNEL_FUNCTION 65536

/* Ends at a line that no buffer holds. One without its newline is still being written. */
static int read_lines(int fd, int (*visit)(char *line, void *context), void *context)
{
	char buffer[BUFFER_SIZE];
	size_t kept = 0;
	ssize_t size;
	int error = 0;

	for (off_t at = 0;
	     !error && (size = pread(fd, buffer + kept, sizeof(buffer) - kept, at)) > 0;) {
		char *line = buffer, *end = buffer + kept + size, *newline;

		for (; !error && (newline = memchr(line, '\n', end - line)); line = newline + 1) {
			*newline = '\0';
			error = visit(line, context);
		}
		kept = end - line;
		memmove(buffer, line, kept);
		at += size;
		if (at > MAX_FILE_SIZE)
			return -EFBIG;
	}
	return error;
}

/* "START SIZE NAME". Code is moved and replaced, so the latest line for an address wins. */
static int add_jit_line(char *line, void *context)
{
	struct table *table = context;
	struct symbol symbol = { .start = strtoull(line, &line, 16), .rank = table->count };
	uint64_t size = strtoull(line, &line, 16);
	size_t blanks = strspn(line, " \t");

	if (!size || size > UINT32_MAX || !blanks || !line[blanks])
		return 0;
	symbol.size = size;
	return table_add(table, &symbol, line + blanks, strcspn(line + blanks, "\r"));
}

int load_jit_symbols(struct table *table, int fd)
{
	int error = read_lines(fd, add_jit_line, table);

	if (error)
		table_release(table);
	return error;
}

struct kallsyms {
	struct table *table;
	const struct kernel_image *image;
	uint64_t anchor_address;
	bool after_code;
};

static bool ends_with(const char *name, size_t length, const char *end)
{
	return length >= strlen(end) && !memcmp(name + length - strlen(end), end, strlen(end));
}

/* The linker's marks for where sections start and end. */
static bool is_mark(const char *name, size_t length)
{
	return *name == '_' &&
	       (ends_with(name, length, "text_start") || ends_with(name, length, "text_end") ||
		!strcmp(name, "_etext") || !strcmp(name, "_einittext"));
}

/* "ADDRESS TYPE NAME", and "\t[MODULE]" for what is not in the image. */
static int add_kernel_line(char *line, void *context)
{
	struct kallsyms *kallsyms = context;
	const struct kernel_image *image = kallsyms->image;
	struct symbol symbol = { .start = strtoull(line, &line, 16), .open_ended = true };
	const char *name, *module;
	bool code, after_code = kallsyms->after_code;

	/* Without the privilege, every address is 0. */
	if (!symbol.start || strnlen(line, 4) < 4)
		return 0;
	name = line + 3;
	module = strchrnul(name, '\t');
	if (image && !strcmp(name, image->anchor))
		kallsyms->anchor_address = symbol.start;
	/* In another boot, modules lay elsewhere. BPF programs have records of their own. */
	if (*module && ((image && kallsyms->anchor_address != image->anchor_address) ||
			!strcmp(module, "\t[bpf]")))
		return 0;
	if (!strncmp(name, "__pfx_", strlen("__pfx_")))
		return 0;

	code = strchr("tTwW", line[1]) && !is_mark(name, module - name);
	kallsyms->after_code = code;
	/* The rest is kept, with no size, only to end the function before it. */
	if (!code)
		return after_code || *module ? table_add(kallsyms->table, &symbol, "", 0) : 0;
	symbol.size = MAX_KERNEL_FUNCTION;
	symbol.rank = alias_rank(name, module - name, false);
	return table_add(kallsyms->table, &symbol, name, module - name);
}

static int read_kallsyms(struct table *table, int fd, const struct kernel_image *image)
{
	struct kallsyms kallsyms = { .table = table, .image = image };
	int error;

	if (fd < 0)
		return -ENOENT;
	error = read_lines(fd, add_kernel_line, &kallsyms);
	close(fd);
	if (error || !table->count || (image && !kallsyms.anchor_address)) {
		table_release(table);
		return error ?: -EACCES;
	}
	for (size_t i = 0; image && i < table->count; i++)
		table->all[i].start += image->anchor_address - kallsyms.anchor_address;
	return 0;
}

int load_kernel_symbols(struct table *table, const struct search *search,
			const struct kernel_image *image)
{
	struct build_id running;
	char path[PATH_MAX];
	struct stat status;
	int error = -ENOENT;

	if (!image)
		return read_kallsyms(
			table, openat(search->proc_fd, "kallsyms", O_RDONLY | O_CLOEXEC), NULL);
	if (!image->anchor_address)
		return -ENOENT;

	build_id_of_kernel(&running);
	if (build_id_equal(&running, &image->build_id))
		error = read_kallsyms(table, open("/proc/kallsyms", O_RDONLY | O_CLOEXEC), image);
	for (size_t i = 0; error && build_id_path(search, i, &image->build_id, "/kallsyms", path);
	     i++)
		error = read_kallsyms(table, open_regular(AT_FDCWD, path, 0, &status), image);
	return error;
}
