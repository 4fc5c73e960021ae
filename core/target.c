// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"
#include "util.h"

#define NR_LISTS 5

static int parse_lists(struct target *target, const struct sbmon_target *spec)
{
	int error = numbers_parse_pids(&target->pids, spec->pids);

	error = error ?: numbers_parse_pids(&target->tids, spec->tids);
	error = error ?: numbers_parse_cpus(&target->cpus, spec->cpus);
	error = error ?: patterns_parse_cgroups(&target->cgroups, spec->cgroups);
	if (!error && spec->comm && *spec->comm)
		error = patterns_add(&target->comm, spec->comm);
	if (error)
		return error;

	/* An empty shell variable must not turn into the whole machine. */
	if ((spec->pids && !target->pids.count) || (spec->tids && !target->tids.count) ||
	    (spec->cpus && !target->cpus.count) || (spec->cgroups && !target->cgroups.count) ||
	    (spec->comm && !target->comm.count))
		return fail(-EINVAL, "a target's list is empty: name something, or leave it out");
	if (spec->comm && !target->comm.all[0]->regex && strlen(spec->comm) >= SBMON_COMM_SIZE)
		/* The kernel cuts names just so. */
		target->comm.all[0]->text[SBMON_COMM_SIZE - 1] = '\0';
	return 0;
}

int target_parse(struct target *target, const struct sbmon_target *spec)
{
	int error;

	*target = (struct target){ .flags = spec->flags };
	error = parse_lists(target, spec);
	if (error)
		target_release(target);
	return error;
}

void target_release(struct target *target)
{
	numbers_release(&target->pids);
	numbers_release(&target->tids);
	numbers_release(&target->cpus);
	patterns_release(&target->cgroups);
	patterns_release(&target->comm);
}

int target_to_record(const struct sbmon_target *spec, struct record_target **body, size_t *size)
{
	const char *lists[NR_LISTS] = { spec->pids, spec->tids, spec->cgroups, spec->comm,
					spec->cpus };
	char *end;

	*size = sizeof(**body);
	for (int i = 0; i < NR_LISTS; i++)
		*size += strlen(lists[i] ?: "") + 1;
	if (*size > RECORD_MAX_BODY)
		return fail(-EINVAL,
			    "the targets take over %zu bytes: use a pattern or a common parent",
			    RECORD_MAX_BODY);

	*body = calloc(1, *size);
	if (!*body)
		return fail_no_memory();
	(*body)->flags = spec->flags;
	end = (*body)->lists;
	for (int i = 0; i < NR_LISTS; i++)
		end = stpcpy(end, lists[i] ?: "") + 1;
	return 0;
}

int target_from_record(struct target *target, const struct record *record)
{
	const struct record_target *body = record->body;
	struct sbmon_target spec = {};
	const char **lists[NR_LISTS] = { &spec.pids, &spec.tids, &spec.cgroups, &spec.comm,
					 &spec.cpus };
	size_t offset = sizeof(*body);
	struct target parsed;
	int error;

	for (int i = 0; i < NR_LISTS; i++) {
		const char *list = record_string(record, offset);

		if (!list)
			return record_malformed(record);
		*lists[i] = *list ? list : NULL;
		offset += strlen(list) + 1;
	}
	spec.flags = body->flags;
	error = target_parse(&parsed, &spec);
	if (error)
		return error;

	parsed.command_pid = body->command_pid;
	target_release(target);
	*target = parsed;
	return 0;
}
