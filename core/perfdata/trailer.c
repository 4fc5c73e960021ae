// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "create.h"
#include "trailer.h"
#include "util.h"

int trailer_add_piece(struct trailer *trailer, const char *path, const struct record_header *record)
{
	const struct record_feature *piece = (const void *)(record + 1);
	struct spool *spool = &trailer->spools[piece->feature];
	size_t size = record->size - sizeof(*piece);
	int error;

	if (!spool->is_open) {
		spool->fd = dump_create_scratch(path);
		if (spool->fd < 0)
			return spool->fd;
		spool->is_open = true;
	}
	/* An entry that lost a piece is overwritten by the next. */
	if (piece->offset && piece->offset != spool->filled)
		return 0;
	lseek(spool->fd, (off_t)(spool->size + piece->offset), SEEK_SET);
	error = write_all(spool->fd, piece->bytes, size, NULL);
	spool->filled = piece->offset + size;
	if (!error && spool->filled == piece->total) {
		spool->entries++;
		spool->size += piece->total;
		spool->filled = 0;
	}
	return error;
}

void put_attr(FILE *to, const struct evsel *evsel)
{
	struct perf_event_attr attr = evsel->attr;

	_Static_assert(sizeof(attr) >= DUMP_ATTR_SIZE, "the kernel headers are too old");
	attr.size = DUMP_ATTR_SIZE;
	/* perf refuses a file that has a tracepoint but not the formats of tracefs. */
	if (attr.type == PERF_TYPE_TRACEPOINT)
		attr.type = PERF_TYPE_RAW;
	fwrite(&attr, DUMP_ATTR_SIZE, 1, to);
}

static void put_string(FILE *to, const char *string)
{
	size_t size = ALIGN8(strlen(string) + 1);

	PUT(to, uint32_t, size);
	fputs(string, to);
	for (size -= strlen(string); size; size--)
		fputc(0, to);
}

static void put_events(FILE *to, const struct evsels *evsels)
{
	PUT(to, uint32_t, evsels->count);
	PUT(to, uint32_t, DUMP_ATTR_SIZE);
	for (size_t i = 0; i < evsels->count; i++) {
		put_attr(to, evsels->all[i]);
		PUT(to, uint32_t, 1);
		put_string(to, evsels->all[i]->public.name);
		PUT(to, uint64_t, evsel_own_id(evsels->all[i]));
	}
}

bool trailer_describe(const struct trailer *trailer, enum feature_bit bit, FILE *to)
{
	/* The version, zstd, the level, the ratio, and the most that one record holds. */
	static const uint32_t compression[] = { 0, 1, 1, 1, 2 * DUMP_BUFFER_SIZE };
	struct utsname system;

	switch (bit) {
	case FEATURE_OSRELEASE:
	case FEATURE_ARCH:
		uname(&system);
		put_string(to, bit == FEATURE_ARCH ? system.machine : system.release);
		return true;
	case FEATURE_NRCPUS:
		PUT(to, uint32_t, get_nprocs_conf());
		PUT(to, uint32_t, get_nprocs());
		return true;
	case FEATURE_CMDLINE: /* some readers insist on one, but the arguments may be secret */
		PUT(to, uint32_t, 1);
		put_string(to, "sbmon");
		return true;
	case FEATURE_EVENT_DESC:
		put_events(to, trailer->evsels);
		return true;
	case FEATURE_BPF_PROG_INFO:
	case FEATURE_BPF_BTF:
		return trailer->spools[bit].entries &&
		       PUT(to, uint32_t, trailer->spools[bit].entries);
	case FEATURE_COMPRESSED:
		return trailer->compressed && fwrite(compression, sizeof(compression), 1, to);
	case FEATURE_CLOCK_DATA:
		return trailer->clock.version &&
		       fwrite(&trailer->clock, sizeof(trailer->clock), 1, to);
	default:
		return trailer->spools[bit].entries;
	}
}

static int copy_spool(const struct spool *spool, int fd)
{
	for (off_t at = 0; (uint64_t)at < spool->size;)
		if (sendfile(fd, spool->fd, &at, spool->size - at) <= 0)
			return -errno ?: -EIO;
	return 0;
}

int trailer_write(const struct trailer *trailer, int fd, struct file_header *header)
{
	struct section sections[FEATURE_BITS_USED];
	size_t ends[FEATURE_BITS_USED + 1] = {}, size, count = 0;
	uint64_t offset = header->data.offset + header->data.size, bits = 0;
	char *texts = NULL;
	FILE *to = open_memstream(&texts, &size);
	int error;

	if (!to)
		return -ENOMEM;
	for (int bit = 0; bit < FEATURE_BITS_USED; bit++) {
		if (trailer_describe(trailer, bit, to)) {
			bits |= 1ULL << bit;
			sections[count++].size = ftell(to) - ends[bit] + trailer->spools[bit].size;
		}
		ends[bit + 1] = ftell(to);
	}
	offset += count * sizeof(*sections);
	for (size_t i = 0; i < count; offset += sections[i++].size)
		sections[i].offset = offset;

	error = fclose(to) ? -ENOMEM : write_all(fd, sections, count * sizeof(*sections), NULL);
	for (int bit = 0; !error && bit < FEATURE_BITS_USED; bit++) {
		error = write_all(fd, texts + ends[bit], ends[bit + 1] - ends[bit], NULL);
		error = error ?: copy_spool(&trailer->spools[bit], fd);
	}
	free(texts);
	header->features[0] = error ? 0 : bits;
	return error;
}

void trailer_release(struct trailer *trailer)
{
	for (int bit = 0; bit < FEATURE_BITS_USED; bit++)
		if (trailer->spools[bit].is_open)
			close(trailer->spools[bit].fd);
}
