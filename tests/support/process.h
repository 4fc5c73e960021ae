/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs workloads and the sbmon command. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <stdio.h>
#include <sys/resource.h>
#include <sys/types.h>

#define ARGV(...) ((char *const *)(const char *const[]){ __VA_ARGS__, NULL })

/* The path of the program that is built from tests/workloads/NAME.c. */
char *workload(const char *name);

/* It leads a process group, which is killed when the test ends. */
struct child {
	pid_t pid;
	int input;	     /* its standard input */
	FILE *output;	     /* its standard output */
	struct rusage usage; /* after child_wait() */
	int status;	     /* -1 until then */
};

struct child *child_start(char *const *argv);
/* Starts tests/workloads/actor.c, which tells how to write the script. */
#define actor_start(...) child_start(ARGV(workload("actor"), format(__VA_ARGS__)))
#define actor_run(...) run_ok(ARGV(workload("actor"), format(__VA_ARGS__)))
/* Sends one byte, for a child that waits by reading one. */
void child_go(struct child *child);
/* The next line of its output without the newline, or that line's number. */
char *child_line(struct child *child);
long child_number(struct child *child);
/* Closes its input, and returns its exit status as a shell does: 128 + signal if killed. */
int child_wait(struct child *child);

struct outcome {
	int status; /* as from child_wait() */
	char *out, *err;
	struct rusage usage;
};

/* Runs a program to its end. */
struct outcome *run_program(char *const *argv);
#define run_sbmon(...) run_program(ARGV(built("sbmon"), __VA_ARGS__))

/* The same, and fails unless the status is 0. */
struct outcome *run_ok(char *const *argv);

#endif
