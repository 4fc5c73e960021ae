/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of accounts. An account is one row, or one for each CPU. */
#ifndef CORE_COUNT_ROWS_H
#define CORE_COUNT_ROWS_H

#include <sbmon/count.h>

#include "hash.h"

/* The key of an account that is not a cgroup's. Its first byte is never a path's. */
struct account_key {
	uint8_t zero[3], kind;
	uint32_t tid;
	uint64_t start_time;
};

struct account {
	UT_hash_handle hh;
	uint64_t named;	  /* when a task's name was read */
	uint64_t removed; /* when the last cgroup of this path was */
	char comm[SBMON_COMM_SIZE];
	size_t nr_rows;
	struct sbmon_row rows[]; /* their values and the key follow */
};

struct accounts {
	struct account *by_key;
	size_t nr_counters;
	size_t nr_rows;
	size_t cost; /* in bytes */
	uint64_t serial;
};

struct account *accounts_find(const struct accounts *accounts, const void *key, size_t size);

/* A cgroup's key is its path, with the NUL. */
int accounts_add(struct accounts *accounts, const void *key, size_t size,
		 const struct sbmon_row *like, size_t nr_rows, struct account **added);
void accounts_remove(struct accounts *accounts, struct account *account);
void accounts_release(struct accounts *accounts);

/* Adds one value for each counter to the row's total and to its delta. */
void row_add(const struct accounts *accounts, struct sbmon_row *row,
	     const struct sbmon_value *values);
void row_clear_delta(const struct accounts *accounts, struct sbmon_row *row);

#endif
