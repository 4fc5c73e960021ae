// SPDX-License-Identifier: GPL-2.0-only
/* Where the kernel and its modules lie, which perf needs in order to name their frames. */
#include <stdlib.h>
#include <string.h>

#include "live/proc.h"
#include "mappings.h"
#include "symbols/elf_file.h"

#define ANCHOR "_text"
/* Its true end comes last in kallsyms, which takes longer to read than all else at the start. */
#define KERNEL_SIZE (64UL << 20)
#define LINE_SIZE 1024

/* 0 if the kernel hides it. */
static uint64_t find_anchor(int proc_fd)
{
	FILE *symbols = proc_open_file(proc_fd, "kallsyms");
	char line[LINE_SIZE];
	uint64_t address = 0;

	if (!symbols)
		return 0;
	while (fgets(line, sizeof(line), symbols))
		if (strstr(line, " " ANCHOR "\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	fclose(symbols);
	return address;
}

static void emit_image(struct queue *queue, int proc_fd, const struct sample_id *sample_id)
{
	uint64_t anchor = find_anchor(proc_fd);
	struct body_mmap2 body = { .mmap = { -1, 0, anchor, KERNEL_SIZE, anchor } };
	struct build_id id;

	if (!anchor)
		return;
	build_id_of_kernel(&id);
	body.build_id_size = id.size;
	memcpy(body.build_id, id.bytes, sizeof(body.build_id));
	emit_kernel_record(queue, sample_id, PERF_RECORD_MMAP2,
			   PERF_RECORD_MISC_KERNEL | (id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
			   &body, sizeof(body), "[kernel.kallsyms]" ANCHOR);
}

/* "NAME SIZE USERS USED_BY STATE 0xADDRESS". */
static void emit_module(struct queue *queue, const struct sample_id *sample_id, const char *line)
{
	const char *address = strstr(line, " 0x");
	struct body_mmap body = { .pid = -1 };
	int length = (int)strcspn(line, " ");
	char name[LINE_SIZE + 2];

	body.address = address ? strtoull(address, NULL, 16) : 0;
	body.size = strtoull(line + length, NULL, 10);
	snprintf(name, sizeof(name), "[%.*s]", length, line);
	if (body.address)
		emit_kernel_record(queue, sample_id, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
				   &body, sizeof(body), name);
}

void scan_kernel_mappings(const struct sbmon *mon, struct scan *scan)
{
	int proc_fd = live_proc_fd(mon);
	struct sample_id sample_id = { .pid = -1,
				       .time = scan->sample_id.time,
				       .cpu = CPU_SCANNED };
	FILE *modules = proc_open_file(proc_fd, "modules");
	char line[LINE_SIZE];

	emit_image(&scan->queue, proc_fd, &sample_id);
	if (!modules)
		return;
	while (fgets(line, sizeof(line), modules))
		emit_module(&scan->queue, &sample_id, line);
	fclose(modules);
}
