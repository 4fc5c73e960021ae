// SPDX-License-Identifier: GPL-2.0-only
/*
 * waiter SCENARIO [NUMBER | PATH]: waits in known places. What it prints is the
 * truth, by its own clock. Its functions are never inlined, and end in no jump.
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "support/prog.h"
#include "waiter.h"

/* A second build has another name here, at the same address. */
#ifndef NAP
#define NAP original_nap
#endif

static const char *argument;
static long number;

uint64_t NAP(uint64_t ns);
FRAME uint64_t NAP(uint64_t ns)
{
	return nap(ns);
}

static FRAME uint64_t inner(void)
{
	return nap(100 * MS);
}

static FRAME uint64_t outer(void)
{
	return inner();
}

static FRAME void chain(void)
{
	say(outer());
}

/* NOLINTBEGIN(misc-no-recursion): deep and varied stacks are the point. */
static FRAME void right(int levels, long path);

static FRAME void left(int levels, long path)
{
	if (!levels)
		FOR_SURE(nap(MS + MS / 5));
	else
		(path & 1 ? right : left)(levels - 1, path >> 1);
}

static FRAME void right(int levels, long path)
{
	if (!levels)
		FOR_SURE(nap(MS + MS / 4));
	else
		(path & 1 ? right : left)(levels - 1, path >> 1);
}

static FRAME void descend(long depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		FOR_SURE(NAP(20 * MS));
}
/* NOLINTEND(misc-no-recursion) */

#define PATH_THREADS 4

static void *walk_paths(void *first)
{
	for (long path = *(long *)first; path < 4096; path += PATH_THREADS)
		left(12, path);
	return NULL;
}

static void paths(void)
{
	static long firsts[PATH_THREADS] = { 0, 1, 2, 3 };
	pthread_t threads[PATH_THREADS];

	for (int i = 0; i < PATH_THREADS; i++)
		threads[i] = spawn(walk_paths, &firsts[i]);
	for (int i = 0; i < PATH_THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *go_deep(void *unused)
{
	say(getpid());
	say(gettid());
	descend(number);
	return NULL;
}

static void deep(void)
{
	pthread_join(spawn(go_deep, NULL), NULL);
}

static int never[2], first_gate[2], second_gate[2];

static FRAME void *stuck(void *unused)
{
	await_byte(never[0]);
	return NULL;
}

static FRAME void *stuck_later(void *unused)
{
	await_byte(first_gate[0]);
	say(now());
	return stuck(NULL);
}

static FRAME void *freed_later(void *unused)
{
	await_byte(second_gate[0]);
	say(now());
	return NULL;
}

static void open_pipes(void)
{
	if (pipe(never) || pipe(first_gate) || pipe(second_gate))
		abort();
}

static void open_gate(const int gate[2])
{
	if (write(gate[1], "", 1) != 1)
		abort();
}

/* Each byte of input moves one thread on. */
static void hung(void)
{
	open_pipes();
	pthread_setname_np(spawn(stuck, NULL), "stuck");
	pthread_setname_np(spawn(stuck_later, NULL), "stuck_later");
	pthread_setname_np(spawn(freed_later, NULL), "freed_later");
	say(0);
	await_byte(STDIN_FILENO);
	open_gate(first_gate);
	await_byte(STDIN_FILENO);
	open_gate(second_gate);
	await_byte(STDIN_FILENO);
}

static void crowd(void)
{
	open_pipes();
	for (long i = 0; i < number; i++)
		spawn(stuck, NULL);
	say(0);
	await_byte(STDIN_FILENO);
}

/* Returns for how long it ran without a gap, such as a virtual CPU's stall leaves. */
static FRAME uint64_t burn(uint64_t until)
{
	uint64_t steady = 0;

	for (uint64_t last = now(), next; last < until; last = next) {
		for (volatile int i = 0; i < 10000; i++)
			continue;
		next = now();
		steady += next - last < MS ? next - last : 0;
	}
	return steady;
}

/* Prints its number, its CPU time, and the part of that without gaps. */
static FRAME void spin(void)
{
	uint64_t steady = burn(now() + number * MS);

	printf("%d %" PRIu64 " %" PRIu64 "\n", gettid(), read_clock(CLOCK_THREAD_CPUTIME_ID),
	       steady);
}

static void *spin_in_thread(void *unused)
{
	spin();
	return NULL;
}

static void rivals(void)
{
	pthread_t first, second;

	pin(sched_getcpu());
	first = spawn(spin_in_thread, NULL);
	second = spawn(spin_in_thread, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
}

static void hop(void)
{
	await_byte(STDIN_FILENO);
	pin(0);
	outer();
	pin(1);
	say(NAP(100 * MS));
}

static FRAME void forks_and_waits(void)
{
	uint64_t began = now();

	/* NOLINTBEGIN(clang-analyzer-*fork): the wait for this child is the point. */
	if (!vfork()) {
		nap(300 * MS);
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-*fork) */
	say(now() - began);
}

static void churn(void)
{
	for (long i = 0; i < number; i++) {
		if (!fork())
			_exit(0);
		wait(NULL);
	}
	if (!fork()) {
		say(NAP(1000 * MS));
		_exit(0);
	}
	wait(NULL);
}

/* It prints only if it is told how long to sleep. */
static void once(void)
{
	if (number)
		say(NAP(number * MS));
	else
		FOR_SURE(NAP(20 * MS));
}

/* Runs itself 200 times. The last child sleeps in the library that the argument names. */
static void children(void)
{
	for (int i = 0; i < 200; i++)
		if (!fork()) {
			execl(program_invocation_name, "waiter", i < 199 ? "once" : "plugin",
			      argument, NULL);
			abort();
		}
	while (wait(NULL) > 0)
		continue;
}

static void plugin(void)
{
	uint64_t (*function)(uint64_t) = dlsym(dlopen(argument, RTLD_NOW), "plugin_nap");

	FOR_SURE(function(20 * MS));
}

/* Puts the program that the argument names at its own path, where only it sees it, and runs that.
 */
static void contained(void)
{
	await_byte(STDIN_FILENO);
	if (unshare(CLONE_NEWNS) || mount("none", "/", "", MS_REC | MS_PRIVATE, NULL) ||
	    mount(argument, program_invocation_name, "", MS_BIND, NULL))
		abort();
	execl(program_invocation_name, "waiter", "once", "500", NULL);
	abort();
}

static void *sleep_and_exec(void *unused)
{
	say(gettid());
	outer();
	execl(program_invocation_name, "waiter", "once", "50", NULL);
	abort();
}

static void usurper(void)
{
	pthread_join(spawn(sleep_and_exec, NULL), NULL);
}

static FRAME uint64_t brief(void)
{
	return nap(20000);
}

static FRAME uint64_t less_brief(void)
{
	return nap(400000);
}

/*
 * Prints each site's time without and with the CPU time of its calls. A switch
 * takes a good part of so short a wait, so the truth lies between the two.
 */
static void mixed(void)
{
	uint64_t times[4] = {};

	for (int i = 0; i < 5000; i++) {
		uint64_t began = now(), *site = i % 5 ? times : times + 2;

		site[0] += i % 5 ? brief() : less_brief();
		site[1] += now() - began;
	}
	for (int i = 0; i < 4; i++)
		say(times[i]);
	say(NAP(300 * MS));
}

/* Prints their time, and how many of them were sleeps of nearly the whole length. */
static void naps(void)
{
	uint64_t total = 0, whole = 0;

	await_byte(STDIN_FILENO);
	for (long i = 0; i < number; i++) {
		long before = sleeps();
		uint64_t slept = NAP(3 * MS);

		total += slept;
		whole += sleeps() > before && slept > 2 * MS && slept < 4 * MS;
	}
	say(total);
	say(whole);
}

/* Its waits are too few to close a stride. */
static void brief_then_exec(void)
{
	for (uint64_t slept = 0; slept < MS / 4;)
		slept += brief();
	execl("/bin/true", "true", NULL);
	abort();
}

static FRAME void on_signal(int signal)
{
	outer();
}

static FRAME void interrupted(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	raise(SIGUSR1);
}

/* Of so many KiB, only the argument is ever touched. */
static FRAME void with_buffer(void)
{
	char *buffer = alloca(number << 10);

	snprintf(buffer, 64, "%s", getenv("SECRET") ?: "");
	outer();
	puts(buffer);
}

static void *wake_main(void *unused)
{
	pthread_setname_np(pthread_self(), "alarm");
	say(gettid());
	NAP(50 * MS);
	open_gate(first_gate);
	return NULL;
}

static FRAME void woken(void)
{
	open_pipes();
	spawn(wake_main, NULL);
	await_byte(first_gate[0]);
}

/* Loads a program that counts down in a loop, runs it for a while, and unloads it. */
static void in_bpf(void)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 5000 },
		{ .code = BPF_ALU64 | BPF_SUB | BPF_K, .imm = 1 },
		{ .code = BPF_JMP | BPF_JNE | BPF_K, .off = -2 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	char packet[64] = {};
	union bpf_attr run = { .test = { .prog_fd = prog_load_code("countdown", code, 4),
					 .data_size_in = sizeof(packet),
					 .data_in = (uintptr_t)packet,
					 .repeat = 1000 } };

	for (uint64_t until = now() + 300 * MS; now() < until;)
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run.test)))
			abort();
}

int main(int argc, char **argv)
{
#define SCENARIO(function)          \
	{                           \
#function, function \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		SCENARIO(chain),
		SCENARIO(paths),
		SCENARIO(deep),
		SCENARIO(hung),
		SCENARIO(crowd),
		SCENARIO(spin),
		SCENARIO(rivals),
		SCENARIO(hop),
		SCENARIO(forks_and_waits),
		SCENARIO(churn),
		SCENARIO(once),
		SCENARIO(children),
		SCENARIO(plugin),
		SCENARIO(contained),
		SCENARIO(mixed),
		SCENARIO(naps),
		SCENARIO(interrupted),
		SCENARIO(with_buffer),
		SCENARIO(woken),
		SCENARIO(in_bpf),
		SCENARIO(usurper),
		SCENARIO(brief_then_exec),
	};

	argument = argc > 2 ? argv[2] : "";
	number = strtol(argument, NULL, 10);
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++)
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	return 2;
}
