// SPDX-License-Identifier: GPL-2.0-only
/*
 * Spends 300 ms where names are hard to find:
 *   named sleep | spin | jit | stale-jit | vdso | bpf
 * The variant "impostor" is the same code under another name.
 */
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "support/prog.h"

#ifndef INNER
#define INNER genuine
#endif

#define KEEP __attribute__((noinline, used))
#define SPELL_NS 300000000

static volatile int sink;

/* From the first call on: the thread's clock has the time before the exec too. */
static KEEP bool is_early(void)
{
	static long long end;
	struct timespec used;
	long long now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	now = used.tv_sec * 1000000000LL + used.tv_nsec;
	end = end ?: now + SPELL_NS;
	return now < end;
}

static inline __attribute__((always_inline)) void doze(void)
{
	usleep(SPELL_NS / 1000); /* the line that waits */
}

static KEEP void INNER(void)
{
	doze(); /* the line that inlines */
	sink++;
}

static KEEP __attribute__((section("jit_code"))) void count_down(volatile long count)
{
	while (count > 0)
		count--;
}

static KEEP void spin(void (*code)(long count))
{
	while (is_early())
		code(2000000);
}

static int run_jit(bool stale)
{
	extern const char __start_jit_code[], __stop_jit_code[];
	size_t size = __stop_jit_code - __start_jit_code;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct pollfd opened = { inotify_init(), POLLIN, 0 };
	char draft[] = "/tmp/named-XXXXXX", path[32];
	int map = mkstemp(draft);

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	if (code == MAP_FAILED || map < 0)
		return 1;
	inotify_add_watch(opened.fd, draft, IN_OPEN);
	memcpy(code, __start_jit_code, size);
	dprintf(map, "%lx %zx discarded\n%lx %zx JS:*hot loop.js:1\n", (long)code, size, (long)code,
		size);
	if (stale)
		futimens(map, (struct timespec[]){ { 1, 0 }, { 1, 0 } });
	if (rename(draft, path))
		return 1;
	spin((void (*)(long))code);
	/* The map goes, but not before a recorder has had its chance. */
	poll(&opened, 1, 20000);
	return unlink(path);
}

static int run_vdso(void)
{
	while (is_early())
		for (int i = 0; i < 100000; i++)
			sink += (int)time(NULL);
	return 0;
}

static int run_bpf(void)
{
	struct bpf_insn code[1000];
	char packet[64] = "";
	union bpf_attr attr = { .test = { .data_size_in = sizeof(packet),
					  .data_in = (uintptr_t)packet,
					  .repeat = 1000 } };
	size_t count = sizeof(code) / sizeof(*code);

	code[0] = (struct bpf_insn){ .code = BPF_LDX | BPF_W | BPF_MEM, .src_reg = 1 };
	for (size_t i = 1; i < count - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 77 };
	code[count - 1] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };
	attr.test.prog_fd = prog_load_code("fleeting", code, count);
	while (is_early())
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr.test)))
			return 1;
	return close((int)attr.test.prog_fd);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "sleep";

	if (strstr(mode, "jit"))
		return run_jit(strstr(mode, "stale"));
	if (!strcmp(mode, "vdso"))
		return run_vdso();
	if (!strcmp(mode, "bpf"))
		return run_bpf();
	if (!strcmp(mode, "spin"))
		spin(count_down);
	else
		INNER();
	return 0;
}
