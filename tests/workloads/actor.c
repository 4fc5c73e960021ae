// SPDX-License-Identifier: GPL-2.0-only
/*
 * Acts out the script in its arguments, so that a test can state its workload
 * in a line:  actor 'wait fork [ name=kid load=probe exit=3 ] join'
 *
 * Words are separated by spaces. A # in a value stands for the round of the
 * nearest repeat. The table at the end lists the steps.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "support/prog.h"

#define MAX_WORDS 1024
#define MAX_THREADS 64
#define BROKEN 99 /* the exit status if a step fails */

struct block {
	char **first, **end;
	long round;
};

struct step {
	const char *value;
	long number; /* the value as one */
	struct block block;
};

static __thread pthread_t threads[MAX_THREADS];
static __thread size_t nr_threads;

static void act(struct block script);

static long must(long result, const char *what)
{
	if (result < 0)
		err(BROKEN, "%s", what);
	return result;
}

static void step_wait(const struct step *step)
{
	char byte;

	must(read(STDIN_FILENO, &byte, 1), "read");
}

static void step_sleep(const struct step *step)
{
	nanosleep(&(struct timespec){ step->number / 1000, step->number % 1000 * 1000000 }, NULL);
}

static void step_spin(const struct step *step)
{
	clock_t end = clock() + step->number * (CLOCKS_PER_SEC / 1000);

	while (clock() < end)
		continue;
}

static void step_touch(const struct step *step)
{
	size_t page = getpagesize(), size = step->number * page;
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(pages == MAP_FAILED ? -1 : 0, "mmap");
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		pages[at] = 1;
	munmap(pages, size);
}

static void step_protect(const struct step *step)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(page == MAP_FAILED ? -1 : 0, "mmap");
	for (long i = 0; i < step->number; i++)
		must(mprotect(page, 1, PROT_EXEC) ?: mprotect(page, 1, PROT_WRITE), "mprotect");
}

static void step_tid(const struct step *step)
{
	dprintf(STDOUT_FILENO, "%ld\n", syscall(SYS_gettid));
}

static void step_name(const struct step *step)
{
	must(prctl(PR_SET_NAME, step->value), "prctl");
}

static void step_cpu(const struct step *step)
{
	cpu_set_t set = {};

	CPU_SET(step->number, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

static void step_hold(const struct step *step)
{
	must(prog_load(step->value), "bpf");
}

static void step_load(const struct step *step)
{
	close((int)must(prog_load(step->value), "bpf"));
}

static void step_mkdir(const struct step *step)
{
	must(mkdir(step->value, 0755), step->value);
}

static void step_rmdir(const struct step *step)
{
	while (rmdir(step->value))
		must(errno == EBUSY ? usleep(1000) : -1, step->value);
}

static void step_enter(const struct step *step)
{
	int folder = (int)must(open(step->value, O_PATH), step->value);
	int procs = (int)must(openat(folder, "cgroup.procs", O_WRONLY), step->value);

	must(write(procs, "0", 1), step->value);
	close(procs);
	close(folder);
}

static void step_pidns(const struct step *step)
{
	must(unshare(CLONE_NEWPID), "unshare");
}

static void step_uid(const struct step *step)
{
	must(setresuid(step->number, step->number, step->number), "setresuid");
}

static void act_as_child(long pid, struct block script)
{
	if (must(pid, "fork"))
		return;
	nr_threads = 0;
	act(script);
	_exit(0);
}

static void step_fork(const struct step *step)
{
	act_as_child(fork(), step->block);
}

static void step_fork_into(const struct step *step)
{
	struct clone_args args = { .flags = CLONE_INTO_CGROUP,
				   .exit_signal = SIGCHLD,
				   .cgroup = must(open(step->value, O_PATH), step->value) };

	act_as_child(syscall(SYS_clone3, &args, sizeof(args)), step->block);
	close((int)args.cgroup);
}

static void step_fork_as(const struct step *step)
{
	pid_t pid = (pid_t)step->number;
	struct clone_args args = { .exit_signal = SIGCHLD,
				   .set_tid = (uintptr_t)&pid,
				   .set_tid_size = 1 };

	act_as_child(syscall(SYS_clone3, &args, sizeof(args)), step->block);
}

static void *act_as_thread(void *block)
{
	struct block script = *(struct block *)block;

	free(block);
	act(script);
	return NULL;
}

static void step_thread(const struct step *step)
{
	struct block *script = malloc(sizeof(*script));

	if (!script || nr_threads == MAX_THREADS)
		errx(BROKEN, "too many threads");
	*script = step->block;
	if (pthread_create(&threads[nr_threads++], NULL, act_as_thread, script))
		errx(BROKEN, "cannot start a thread");
}

static void step_join(const struct step *step)
{
	int status;

	while (nr_threads)
		pthread_join(threads[--nr_threads], NULL);
	while (wait(&status) > 0)
		if (WIFEXITED(status) && WEXITSTATUS(status) == BROKEN)
			_exit(BROKEN);
}

static void step_repeat(const struct step *step)
{
	struct block script = step->block;

	for (script.round = 0; !*step->value || script.round < step->number; script.round++)
		act(script);
}

static void step_exec(const struct step *step)
{
	*step->block.end = NULL;
	must(execvp(*step->block.first, step->block.first), *step->block.first);
}

static void step_exit(const struct step *step)
{
	_exit((int)step->number);
}

static void step_quit(const struct step *step)
{
	syscall(SYS_exit, step->number);
}

static void step_kill(const struct step *step)
{
	kill(getpid(), (int)step->number);
}

static const struct {
	const char *name;
	void (*run)(const struct step *step);
} steps[] = {
	{ "wait", step_wait },		 /* for a byte of input, or for its end */
	{ "sleep", step_sleep },	 /* =MILLISECONDS */
	{ "spin", step_spin },		 /* =MILLISECONDS of CPU time */
	{ "touch", step_touch },	 /* =PAGES: one minor fault for each */
	{ "protect", step_protect },	 /* =COUNT: makes one page executable so often */
	{ "tid", step_tid },		 /* prints it */
	{ "name", step_name },		 /* =COMM */
	{ "cpu", step_cpu },		 /* =NUMBER */
	{ "hold", step_hold },		 /* =NAME: loads a BPF program, and keeps it */
	{ "load", step_load },		 /* =NAME: the same, and closes it at once */
	{ "mkdir", step_mkdir },	 /* =FOLDER */
	{ "rmdir", step_rmdir },	 /* =FOLDER */
	{ "enter", step_enter },	 /* =FOLDER of a cgroup */
	{ "pidns", step_pidns },	 /* puts later children in a new pid namespace */
	{ "uid", step_uid },		 /* =NUMBER */
	{ "fork", step_fork },		 /* [ SCRIPT ] */
	{ "fork_into", step_fork_into }, /* =FOLDER of a v2 cgroup [ SCRIPT ] */
	{ "fork_as", step_fork_as },	 /* =PID [ SCRIPT ] */
	{ "thread", step_thread },	 /* [ SCRIPT ] */
	{ "join", step_join },		 /* waits for its threads and children */
	{ "repeat", step_repeat },	 /* =COUNT [ SCRIPT ]; for ever without a count */
	{ "exec", step_exec },		 /* [ PROGRAM ARGUMENT... ] */
	{ "exit", step_exit },		 /* =STATUS */
	{ "quit", step_quit },		 /* =STATUS: ends this thread alone */
	{ "kill", step_kill },		 /* =SIGNAL, to itself */
};

/* Takes a block in brackets from the front of @script, if there is one. */
static struct block take_block(struct block *script)
{
	struct block block = { script->first, script->first, script->round };

	if (script->first == script->end || **script->first != '[')
		return block;
	for (int depth = 1; depth; depth += (**block.end == '[') - (**block.end == ']'))
		if (++block.end == script->end)
			errx(BROKEN, "a ] is missing");
	block.first++;
	script->first = block.end + 1;
	return block;
}

static void run_step(const char *name, size_t length, const struct step *step)
{
	for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
		if (strncmp(name, steps[i].name, length) || steps[i].name[length])
			continue;
		steps[i].run(step);
		return;
	}
	errx(BROKEN, "there is no step '%s'", name);
}

static void act(struct block script)
{
	while (script.first < script.end) {
		const char *word = *script.first++, *equals = strchrnul(word, '=');
		struct step step = { .value = equals + !!*equals, .block = take_block(&script) };
		const char *mark = strchr(step.value, '#');
		char value[PATH_MAX];

		if (mark) {
			snprintf(value, sizeof(value), "%.*s%ld%s", (int)(mark - step.value),
				 step.value, script.round, mark + 1);
			step.value = value;
		}
		step.number = strtol(step.value, NULL, 10);
		run_step(word, equals - word, &step);
	}
}

int main(int argc, char **argv)
{
	static char *words[MAX_WORDS];
	struct block script = { .first = words, .end = words };
	struct rlimit files;

	/* Each program that it holds takes a descriptor. */
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	for (int i = 1; i < argc; i++)
		for (char *word = strtok(argv[i], " \n\t"); word; word = strtok(NULL, " \n\t")) {
			if (script.end == words + MAX_WORDS)
				errx(BROKEN, "the script is too long");
			*script.end++ = word;
		}
	act(script);
	return 0;
}
