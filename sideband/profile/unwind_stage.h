/* SPDX-License-Identifier: GPL-2.0-only */
/* The stage between the queue and the state that turns a message of the stack ring into records. */
#ifndef SIDEBAND_PROFILE_UNWIND_STAGE_H
#define SIDEBAND_PROFILE_UNWIND_STAGE_H

#include "live/producer.h"
#include "messages.h"

/* What a sampling event needs, beside what live_add_event() adds. */
#define PROFILE_SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD)

struct unwind_stage;

/* Gives the BPF programs a rule. Only RULE_NONE replaces one that they have. */
typedef void (*rule_teacher)(void *context, const struct rule_key *key, struct rule rule);

/* Before the start, and after symbols_add(). @offcpu is the event of waits, or NULL. */
int unwind_stage_add(struct sbmon *mon, const struct evsel *offcpu, rule_teacher teach,
		     void *context);

/* Returns ORDER_HOLD while a worker reads the CFI that the message needs. */
int unwind_stage_deliver(struct unwind_stage *stage, struct message *message);

void unwind_stage_free(struct unwind_stage *stage);

#endif
