// SPDX-License-Identifier: GPL-2.0-only
/* The input is the records of a stream. Mutations keep their sizes right, so all are reached. */
#include <stdbool.h>

#include "perfdata/format.h"
#include "replay.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned int seed);

struct span {
	size_t at, size;
};

/* One of the whole records, each as likely as any other; empty if there is none. */
static struct span pick(const uint8_t *bytes, size_t size, unsigned int *seed)
{
	struct perf_event_header header;
	struct span chosen = {};

	for (size_t at = 0, seen = 0; size - at >= sizeof(header); at += header.size) {
		memcpy(&header, bytes + at, sizeof(header));
		if (header.size < sizeof(header) || header.size > size - at)
			break;
		if (rand_r(seed) % ++seen == 0)
			chosen = (struct span){ at, header.size };
	}
	return chosen;
}

static size_t mutate_record(uint8_t *record, size_t size, bool resize)
{
	uint16_t changed = LLVMFuzzerMutate(record, size, resize ? size + 64 : size);

	changed = resize && changed >= sizeof(struct perf_event_header) ? changed : size;
	memcpy(record + offsetof(struct perf_event_header, size), &changed, sizeof(changed));
	return changed;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned int seed)
{
	static uint8_t record[UINT16_MAX + 64];
	struct span old = pick(bytes, size, &seed);
	size_t length = old.size;
	int choice = rand_r(&seed) % 8;

	if (!old.size)
		return LLVMFuzzerMutate(bytes, size, max_size);
	memcpy(record, bytes + old.at, old.size);
	if (choice == 0) /* leave it out */
		length = 0;
	else if (choice == 1) /* repeat it elsewhere */
		old = (struct span){ pick(bytes, size, &seed).at, 0 };
	else
		length = mutate_record(record, length, choice == 2);

	if (size - old.size + length > max_size)
		return size;
	memmove(bytes + old.at + length, bytes + old.at + old.size, size - old.at - old.size);
	memcpy(bytes + old.at, record, length);
	return size - old.size + length;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct stream_header start = { { 'P', 'E', 'R', 'F', 'I', 'L', 'E', '2' },
						    sizeof(start) };

	return replay(file_of(&start, sizeof(start), bytes, size));
}
