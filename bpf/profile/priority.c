// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sideband thread's priority while it takes stacks. Workers, and what callbacks
 * start, do not inherit it. Without the privilege, it stays as it is.
 */
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "live/clock.h"
#include "profiler.h"

#define READER_NICE (-20)
#define MANY_THREADS_PER_CPU 500
#define REVIEW_PERIOD_NS NSEC_PER_SEC

static bool set_policy(int policy, int level)
{
	return !sched_setscheduler(0, policy | SCHED_RESET_ON_FORK, &(struct sched_param){ level });
}

/* Among hundreds of runnable threads, a fair share would lose most stacks. */
void priority_raise(struct priority *priority)
{
	int policy = sched_getscheduler(0) & ~SCHED_RESET_ON_FORK;
	struct sched_param unchanged;

	if (!sched_getparam(0, &unchanged) && set_policy(policy, unchanged.sched_priority))
		priority->is_ours =
			!setpriority(PRIO_PROCESS, gettid(), READER_NICE) && policy == SCHED_OTHER;
}

/*
 * Among thousands, even that leaves it a few percent of a CPU, at long intervals. So if
 * there are that many, or it has been late, it runs in real time while it takes under half a CPU.
 */
void priority_review(struct priority *priority, struct sbmon *mon, bool late)
{
	uint64_t now = live_now(mon), elapsed = now - priority->reviewed_at, ran;
	bool modest;

	priority->is_at_risk |= late || HASH_COUNT(mon->state.tasks.by_tid) >
						MANY_THREADS_PER_CPU * live_cpus(mon)->count;
	if (!priority->is_ours || !priority->is_at_risk || elapsed < REVIEW_PERIOD_NS)
		return;
	ran = read_clock(CLOCK_THREAD_CPUTIME_ID);
	modest = ran - priority->ran < elapsed / 2;
	set_policy(modest ? SCHED_RR : SCHED_OTHER, modest);
	priority->reviewed_at = now;
	priority->ran = ran;
}
