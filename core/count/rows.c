// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "rows.h"
#include "util.h"

/* With one copy that a subscriber makes, the rows still fit in 1 GB. */
#define MAX_MIB 384

double sbmon_estimate(const struct sbmon_counter *counter, const struct sbmon_value *value)
{
	double count = (double)value->count * counter->scale;

	if (!value->running_ns || value->running_ns >= value->enabled_ns)
		return count;
	return count * ((double)value->enabled_ns / (double)value->running_ns);
}

struct account *accounts_find(const struct accounts *accounts, const void *key, size_t size)
{
	struct account *account;

	HASH_FIND(hh, accounts->by_key, key, size, account);
	return account;
}

/* Each row counts with the key, which may be its name. */
static size_t cost(const struct accounts *accounts, size_t key_size, size_t nr_rows)
{
	size_t values = 2 * accounts->nr_counters * sizeof(struct sbmon_value);

	return sizeof(struct account) + nr_rows * (sizeof(struct sbmon_row) + values + key_size);
}

int accounts_add(struct accounts *accounts, const void *key, size_t size,
		 const struct sbmon_row *like, size_t nr_rows, struct account **added)
{
	size_t nr_values = 2 * accounts->nr_counters * nr_rows;
	struct sbmon_value *values;
	struct account *account;
	char *own_key;

	if (accounts->cost + cost(accounts, size, nr_rows) > (size_t)MAX_MIB << 20)
		return fail(
			-E2BIG,
			"the rows take over %d MiB: ask for fewer rows or events, or for intervals",
			MAX_MIB);
	account = calloc(1, sizeof(*account) + nr_rows * sizeof(*like) +
				    nr_values * sizeof(*values) + size);
	if (!account)
		return fail_no_memory();
	values = (struct sbmon_value *)(account->rows + nr_rows);
	own_key = memcpy(values + nr_values, key, size);
	HASH_ADD_KEYPTR(hh, accounts->by_key, own_key, size, account);
	if (!hash_added(account)) {
		free(account);
		return fail_no_memory();
	}

	account->nr_rows = nr_rows;
	accounts->nr_rows += nr_rows;
	accounts->cost += cost(accounts, size, nr_rows);
	for (struct sbmon_row *row = account->rows; row < account->rows + nr_rows; row++) {
		*row = *like;
		row->serial = ++accounts->serial;
		row->name = like->kind == SBMON_ROW_CGROUP ? own_key : account->comm;
		row->total = values;
		row->delta = values + accounts->nr_counters;
		values += 2 * accounts->nr_counters;
	}
	*added = account;
	return 0;
}

void accounts_remove(struct accounts *accounts, struct account *account)
{
	accounts->nr_rows -= account->nr_rows;
	accounts->cost -= cost(accounts, account->hh.keylen, account->nr_rows);
	HASH_DELETE(hh, accounts->by_key, account);
	free(account);
}

void accounts_release(struct accounts *accounts)
{
	hash_destroy(accounts->by_key, free);
}

static void add_values(const struct sbmon_value *sums, const struct sbmon_value *values,
		       size_t count)
{
	struct sbmon_value *sum = (struct sbmon_value *)sums;

	for (size_t i = 0; i < count; i++) {
		sum[i].count += values[i].count;
		sum[i].enabled_ns += values[i].enabled_ns;
		sum[i].running_ns += values[i].running_ns;
	}
}

void row_add(const struct accounts *accounts, struct sbmon_row *row,
	     const struct sbmon_value *values)
{
	add_values(row->total, values, accounts->nr_counters);
	add_values(row->delta, values, accounts->nr_counters);
}

void row_clear_delta(const struct accounts *accounts, struct sbmon_row *row)
{
	memset((void *)row->delta, 0, accounts->nr_counters * sizeof(*row->delta));
}
