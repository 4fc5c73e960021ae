/* SPDX-License-Identifier: GPL-2.0-only */
/* What /proc tells. Safe in any thread. A task may go at any time, so failures set no error line.
 */
#ifndef SIDEBAND_LIVE_PROC_H
#define SIDEBAND_LIVE_PROC_H

#include <sbmon/event.h>
#include <stdio.h>

struct proc_thread {
	char comm[SBMON_COMM_SIZE];
	int32_t parent;
	bool runnable, exiting;
	unsigned long threads; /* of its process */
	uint64_t start_time;   /* on our CLOCK_BOOTTIME, rounded down */
};

/*
 * Mounts a file system nowhere; it goes with the descriptor that this returns.
 * @flags is a list with commas, which is used up, or NULL.
 */
int mount_detached(const char *type, char *flags);

/* Returns a descriptor for a /proc of our pid namespace, or fails with its line. */
int proc_open(void);

int proc_read_thread(int proc_fd, int32_t pid, int32_t tid, struct proc_thread *thread);

/* Returns the id of the thread's process. */
int proc_find_process(int proc_fd, int32_t tid);

/* For reading by lines; NULL on failure. */
FILE *proc_open_file(int proc_fd, const char *path);

#endif
