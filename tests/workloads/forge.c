// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a perf.data stream from a script on standard input, for what no real
 * recording shows on demand. Numbers are as in C, and a name ends its line.
 *
 *   event TYPE CONFIG FREQUENCY NAME     events come first, and count from 0
 *   comm PID TID NAME | exec PID NAME | fork PID PARENT | exit PID
 *   mmap PID START SIZE OFFSET BUILD_ID PATH      "-" is no build id
 *   ksymbol START SIZE NAME | unksymbol START SIZE NAME
 *   sample EVENT PID TID PERIOD ADDRESS...        innermost first
 */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	PERF_RECORD_HEADER_ATTR = 64,
	PERF_RECORD_EVENT_UPDATE = 78,
	UPDATE_NAME = 2
};

static char body[65536], *rest;
static size_t size;
static uint64_t now = 1000000000, events;

static uint64_t number(void)
{
	return strtoull(rest, &rest, 0);
}

static void put(const void *bytes, size_t count)
{
	memcpy(body + size, bytes, count);
	size += count;
}

static void put_word(uint64_t word)
{
	put(&word, sizeof(word));
}

static void put_pair(uint32_t first, uint32_t second)
{
	put((uint32_t[]){ first, second }, sizeof(uint64_t));
}

static void put_name(void)
{
	put(rest + 1, strlen(rest + 1));
	size += 8 - size % 8;
}

static void send(uint32_t type, uint16_t misc)
{
	struct perf_event_header header = { type, misc, sizeof(header) + size };

	fwrite(&header, sizeof(header), 1, stdout);
	fwrite(body, size, 1, stdout);
	memset(body, 0, size);
	size = 0;
}

static void send_kernel_record(uint32_t type, uint16_t misc, uint32_t pid)
{
	put_pair(pid, pid);
	put_word(now += 1000);
	put_word(1);
	send(type, misc);
}

static void event(bool unused)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .sample_id_all = 1 };

	attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			   PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	attr.type = number();
	attr.config = number();
	attr.sample_freq = number();
	attr.freq = attr.sample_freq > 0;
	put(&attr, sizeof(attr));
	put_word(++events);
	send(PERF_RECORD_HEADER_ATTR, 0);
	put_word(UPDATE_NAME);
	put_word(events);
	put_name();
	send(PERF_RECORD_EVENT_UPDATE, 0);
}

static void comm(bool exec)
{
	uint32_t pid = number();

	put_pair(pid, exec ? pid : number());
	put_name();
	send_kernel_record(PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, pid);
}

static void task(bool exit)
{
	uint32_t pid = number(), parent = number();

	put_pair(pid, parent);
	put_pair(pid, parent);
	put_word(now);
	send_kernel_record(exit ? PERF_RECORD_EXIT : PERF_RECORD_FORK, 0, pid);
}

static void mapping(bool unused)
{
	uint32_t pid = number();
	uint8_t id[24] = {};

	put_pair(pid, pid);
	for (int i = 0; i < 3; i++)
		put_word(number());
	for (rest++; *rest != ' ' && *rest != '-'; rest += 2)
		id[4 + id[0]++] = strtoul((char[]){ rest[0], rest[1], 0 }, NULL, 16);
	rest += *rest == '-';
	put(id, sizeof(id));
	put_word(0);
	put_name();
	send_kernel_record(PERF_RECORD_MMAP2, id[0] ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0, pid);
}

static void ksymbol(bool gone)
{
	put_word(number());
	put_pair(number(), PERF_RECORD_KSYMBOL_TYPE_BPF | gone << 16);
	put_name();
	send_kernel_record(PERF_RECORD_KSYMBOL, 0, 0);
}

static void sample(bool unused)
{
	uint64_t context = 0, count;
	uint32_t pid;
	size_t chain;

	put_word(number() + 1);
	pid = number();
	put_pair(pid, number());
	put_word(now += 1000);
	put_word(number());
	chain = size += sizeof(count);
	for (uint64_t address; (address = number()); put_word(address))
		if (context != (address >> 63 ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER))
			put_word(context = address >> 63 ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER);
	count = (size - chain) / sizeof(count);
	memcpy(body + chain - sizeof(count), &count, sizeof(count));
	send(PERF_RECORD_SAMPLE, 0);
}

static const struct {
	const char *word;
	void (*write)(bool variant);
	bool variant;
} verbs[] = {
	{ "event", event, false },     { "comm", comm, false },	       { "exec", comm, true },
	{ "fork", task, false },       { "exit", task, true },	       { "mmap", mapping, false },
	{ "ksymbol", ksymbol, false }, { "unksymbol", ksymbol, true }, { "sample", sample, false },
};

int main(void)
{
	const size_t count = sizeof(verbs) / sizeof(*verbs);
	static char line[16384];

	fputs("PERFILE2", stdout);
	fwrite(&(uint64_t){ 16 }, sizeof(uint64_t), 1, stdout);
	while (fgets(line, sizeof(line), stdin)) {
		size_t i = 0;

		line[strcspn(line, "\n")] = '\0';
		rest = strchrnul(line, ' ');
		*rest++ = '\0';
		while (i < count && strcmp(line, verbs[i].word) != 0)
			i++;
		if (i == count) {
			fprintf(stderr, "forge: what is '%s'?\n", line);
			return 1;
		}
		verbs[i].write(verbs[i].variant);
	}
	return 0;
}
