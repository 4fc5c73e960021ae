// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/bpf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image.h"
#include "perfdata/format.h"
#include "util.h"

/* perf 6.1 refuses more of a struct bpf_prog_info. */
#define INFO_SIZE 232
#define PIECE_SIZE 32768

/* The arrays follow, and the pointers in the info are offsets into them. */
struct prog_entry {
	uint32_t info_size, arrays_size;
	uint64_t arrays; /* a bit for each row of the table below */
	char info[INFO_SIZE];
};

struct btf_entry {
	uint32_t id, size;
};

#define AT(field) offsetof(struct bpf_prog_info, field)

static const struct array {
	size_t pointer, count;
	size_t item_size, item_size_at; /* one or the other */
} arrays[] = {
	{ AT(jited_prog_insns), AT(jited_prog_len), 1, 0 },
	{ AT(xlated_prog_insns), AT(xlated_prog_len), 1, 0 },
	{ AT(map_ids), AT(nr_map_ids), sizeof(__u32), 0 },
	{ AT(jited_ksyms), AT(nr_jited_ksyms), sizeof(__u64), 0 },
	{ AT(jited_func_lens), AT(nr_jited_func_lens), sizeof(__u32), 0 },
	{ AT(func_info), AT(nr_func_info), 0, AT(func_info_rec_size) },
	{ AT(line_info), AT(nr_line_info), 0, AT(line_info_rec_size) },
	{ AT(jited_line_info), AT(nr_jited_line_info), 0, AT(jited_line_info_rec_size) },
	{ AT(prog_tags), AT(nr_prog_tags), BPF_TAG_SIZE, 0 },
};

#define FIELD(type, info, offset) (*(type *)((char *)(info) + (offset)))

static void emit_entry(struct queue *queue, const struct sample_id *sample_id,
		       enum feature_bit feature, const void *entry, size_t total)
{
	union {
		struct record_feature piece;
		char room[sizeof(struct record_feature) + PIECE_SIZE];
	} body;

	for (size_t offset = 0, size; offset < total; offset += size) {
		size = total - offset < PIECE_SIZE ? total - offset : PIECE_SIZE;
		body.piece = (struct record_feature){ feature, offset, total };
		memcpy(body.room + sizeof(body.piece), (const char *)entry + offset, size);
		emit_record(queue, sample_id, RECORD_FEATURE, &body, sizeof(body.piece) + size);
	}
}

static int query(int fd, void *info, __u32 size)
{
	return bpf_obj_get_info_by_fd(fd, info, &size);
}

/* Makes @request ask for all the arrays that @known counts, laid out from @base. Returns their
 * size. */
static size_t lay_out(struct bpf_prog_info *request, const struct bpf_prog_info *known,
		      uintptr_t base)
{
	size_t size = 0;

	memset(request, 0, sizeof(*request));
	for (const struct array *array = arrays; array < arrays + ARRAY_SIZE(arrays); array++) {
		size_t item_size =
			array->item_size ?: FIELD(const __u32, known, array->item_size_at);

		if (!array->item_size)
			FIELD(__u32, request, array->item_size_at) = item_size;
		FIELD(__u32, request, array->count) = FIELD(const __u32, known, array->count);
		FIELD(__u64, request, array->pointer) = base + size;
		size += ALIGN8(item_size * FIELD(const __u32, known, array->count));
	}
	return size;
}

static void emit_prog(struct queue *queue, const struct sample_id *sample_id, int fd,
		      const struct bpf_prog_info *known)
{
	struct bpf_prog_info info, offsets;
	size_t size = lay_out(&offsets, known, 0);
	struct prog_entry *entry = calloc(1, sizeof(*entry) + size);

	if (!entry) {
		queue_count_loss(queue, SBMON_LOSS_MEMORY, 1);
		return;
	}
	lay_out(&info, known, (uintptr_t)(entry + 1));
	if (!query(fd, &info, sizeof(info))) {
		/* What the kernel hides stays as zeros, and the counts as they were asked for. */
		for (const struct array *array = arrays; array < arrays + ARRAY_SIZE(arrays);
		     array++) {
			FIELD(__u64, &info, array->pointer) =
				FIELD(__u64, &offsets, array->pointer);
			FIELD(__u32, &info, array->count) = FIELD(__u32, &offsets, array->count);
		}
		entry->info_size = sizeof(entry->info);
		entry->arrays_size = size;
		entry->arrays = (1U << ARRAY_SIZE(arrays)) - 1;
		memcpy(entry->info, &info, sizeof(entry->info));
		emit_entry(queue, sample_id, FEATURE_BPF_PROG_INFO, entry, sizeof(*entry) + size);
	}
	free(entry);
}

static void emit_btf(struct queue *queue, const struct sample_id *sample_id, uint32_t id)
{
	int fd = bpf_btf_get_fd_by_id(id);
	struct bpf_btf_info info = {};
	struct btf_entry *entry = NULL;

	if (fd < 0 || query(fd, &info, sizeof(info)))
		goto out;
	entry = malloc(sizeof(*entry) + info.btf_size);
	if (!entry) {
		queue_count_loss(queue, SBMON_LOSS_MEMORY, 1);
		goto out;
	}
	*entry = (struct btf_entry){ id, info.btf_size };
	info = (struct bpf_btf_info){ .btf = (uintptr_t)(entry + 1), .btf_size = entry->size };
	if (!query(fd, &info, sizeof(info)))
		emit_entry(queue, sample_id, FEATURE_BPF_BTF, entry, sizeof(*entry) + entry->size);
out:
	free(entry);
	close_fd(&fd);
}

void images_emit(struct queue *queue, struct images *images, const struct sample_id *sample_id,
		 int prog_fd)
{
	struct bpf_prog_info known = {};
	uint32_t *emitted;

	if (query(prog_fd, &known, sizeof(known)))
		return;
	emit_prog(queue, sample_id, prog_fd, &known);

	emitted = &images->btf_ids[known.btf_id % ARRAY_SIZE(images->btf_ids)];
	if (known.btf_id && *emitted != known.btf_id) {
		*emitted = known.btf_id;
		emit_btf(queue, sample_id, known.btf_id);
	}
}
