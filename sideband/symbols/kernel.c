// SPDX-License-Identifier: GPL-2.0-only
/* Where the kernel and its modules lie, which perf needs in order to name their frames. */
#include <stdlib.h>
#include <string.h>

#include "mappings.h"
#include "symbols/elf_file.h"

#define ANCHOR "_text"
/* Its true end comes last in kallsyms, which takes longer to read than all else at the start. */
#define KERNEL_SIZE (64UL << 20)
#define LINE_SIZE 1024

/* 0 if the kernel hides it. */
static uint64_t find_anchor(struct sbmon *mon)
{
	FILE *symbols = mappings_open_proc(mon, "kallsyms");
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

static void emit_image(struct sbmon *mon, const struct sample_id *sample_id)
{
	uint64_t anchor = find_anchor(mon);
	struct body_mmap2 body = { .mmap = { -1, 0, anchor, KERNEL_SIZE, anchor } };
	struct build_id id;

	if (!anchor)
		return;
	build_id_of_kernel(&id);
	body.build_id_size = id.size;
	memcpy(body.build_id, id.bytes, sizeof(body.build_id));
	live_emit(mon, sample_id, PERF_RECORD_MMAP2,
		  PERF_RECORD_MISC_KERNEL | (id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0), &body,
		  sizeof(body), "[kernel.kallsyms]" ANCHOR);
}

/* "NAME SIZE USERS USED_BY STATE 0xADDRESS". */
static void emit_module(struct sbmon *mon, const struct sample_id *sample_id, const char *line)
{
	const char *address = strstr(line, " 0x");
	struct body_mmap body = { .pid = -1 };
	int length = (int)strcspn(line, " ");
	char name[LINE_SIZE + 2];

	body.address = address ? strtoull(address, NULL, 16) : 0;
	body.size = strtoull(line + length, NULL, 10);
	snprintf(name, sizeof(name), "[%.*s]", length, line);
	if (body.address)
		live_emit(mon, sample_id, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, &body,
			  sizeof(body), name);
}

void mappings_scan_kernel(struct sbmon *mon, uint64_t time)
{
	struct sample_id sample_id = { .pid = -1, .time = time, .cpu = CPU_SCANNED };
	FILE *modules = mappings_open_proc(mon, "modules");
	char line[LINE_SIZE];

	emit_image(mon, &sample_id);
	if (!modules)
		return;
	while (fgets(line, sizeof(line), modules))
		emit_module(mon, &sample_id, line);
	fclose(modules);
}
