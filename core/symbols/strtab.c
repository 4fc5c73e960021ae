// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <zstd.h>

#include "strtab.h"
#include "util.h"

#define PLAIN_SIZE (16 << 20)
#define BLOCK_SIZE (64 << 10)
#define MAX_BLOCKS 16384

struct packed_names {
	size_t start; /* of the open block in the text, and of the blocks' ids */
	size_t count, size;
	ZSTD_DCtx *context; /* so that reading needs no memory */
	struct {
		void *bytes;
		size_t size;
	} blocks[MAX_BLOCKS];
	char scratch[ZSTD_COMPRESSBOUND(BLOCK_SIZE)];
};

static int begin_packing(struct strtab *strtab)
{
	struct packed_names *packed = calloc(1, sizeof(*packed));

	if (packed)
		packed->context = ZSTD_createDCtx();
	if (!packed || !packed->context) {
		free(packed);
		return fail_no_memory();
	}
	packed->start = strtab->used;
	strtab->packed = packed;
	return 0;
}

static int pack_block(struct strtab *strtab)
{
	struct packed_names *packed = strtab->packed;
	size_t size;
	void *bytes;

	if (packed->count == MAX_BLOCKS)
		return fail(-EFBIG, "a binary has over 1 GiB of names");
	size = ZSTD_compress(packed->scratch, sizeof(packed->scratch), strtab->text + packed->start,
			     strtab->used - packed->start, 1);
	bytes = ZSTD_isError(size) ? NULL : malloc(size);
	if (!bytes)
		return fail_no_memory();
	packed->blocks[packed->count].bytes = memcpy(bytes, packed->scratch, size);
	packed->blocks[packed->count++].size = size;
	packed->size += size;
	strtab->used = packed->start;
	return 0;
}

int strtab_add(struct strtab *strtab, const char *name, size_t length, uint32_t *id)
{
	int error = 0;

	if (!strtab->packed && strtab->used > PLAIN_SIZE)
		error = begin_packing(strtab);
	else if (strtab->packed && strtab->used + length >= strtab->packed->start + BLOCK_SIZE)
		error = pack_block(strtab);
	error = error ?:
			array_reserve(&strtab->text, &strtab->capacity, strtab->used + length + 1,
				      1);
	if (error)
		return error;

	*id = strtab->used + (strtab->packed ? strtab->packed->count * BLOCK_SIZE : 0);
	*(char *)mempcpy(strtab->text + strtab->used, name, length) = '\0';
	strtab->used += length + 1;
	return 0;
}

const char *strtab_get(const struct strtab *strtab, uint32_t id)
{
	struct packed_names *packed = strtab->packed;
	size_t block, offset;

	if (!packed || id < packed->start)
		return strtab->text + id;
	block = (id - packed->start) / BLOCK_SIZE;
	offset = (id - packed->start) % BLOCK_SIZE;
	if (block == packed->count)
		return strtab->text + packed->start + offset;
	ZSTD_decompressDCtx(packed->context, packed->scratch, BLOCK_SIZE,
			    packed->blocks[block].bytes, packed->blocks[block].size);
	return packed->scratch + offset;
}

size_t strtab_size(const struct strtab *strtab)
{
	return strtab->used + (strtab->packed ? strtab->packed->size : 0);
}

void strtab_release(struct strtab *strtab)
{
	struct packed_names *packed = strtab->packed;

	while (packed && packed->count)
		free(packed->blocks[--packed->count].bytes);
	if (packed)
		ZSTD_freeDCtx(packed->context);
	free(packed);
	free(strtab->text);
	*strtab = (struct strtab){};
}
