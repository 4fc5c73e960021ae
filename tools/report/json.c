// SPDX-License-Identifier: GPL-2.0-only
/* Everything that a report knows, as one JSON object. */
#include "output/json.h"
#include "format.h"

static void write_id(struct json *json, const char *key, int32_t id, bool known)
{
	if (known && id >= 0)
		json_number(json, key, id);
	else
		json_null(json, key);
}

static void write_threads(const struct report *report, struct json *json)
{
	static const char *const keys[STATES] = { "running_ns", "runnable_ns", "interruptible_ns",
						  "uninterruptible_ns", "blocked_ns" };
	const struct set *threads = &report->recording->threads;

	json_open(json, "threads", '[');
	for (size_t i = 0; i < threads->count; i++) {
		const struct thread *thread = threads->all[i];
		uint64_t ns;

		if (!thread->shown)
			continue;
		json_open(json, NULL, '{');
		write_id(json, "pid", thread->key.pid, true);
		write_id(json, "tid", thread->key.tid, true);
		json_string(json, "comm", thread->comm);
		for (int state = 0; state < STATES; state++)
			if (thread_time(report, thread, state, &ns))
				json_number(json, keys[state], ns);
			else
				json_null(json, keys[state]);
		json_bool(json, "exact", thread->exact);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_frames(const struct report *report, struct json *json)
{
	json_open(json, "frames", '[');
	for (size_t i = 0; i < report->sites.count; i++) {
		const struct site *site = report->sites.all[i];

		json_open(json, NULL, '{');
		json_string(json, "function", site->key.function);
		json_string(json, "binary", site->key.binary);
		json_string(json, "build_id", site->key.build_id);
		json_string(json, "file", site->key.file);
		write_id(json, "line", (int32_t)site->key.line, site->key.line);
		json_bool(json, "kernel", site->key.kernel);
		json_bool(json, "inlined", site->key.inlined);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_wakers(const struct entry *entry, struct json *json)
{
	json_open(json, "wakers", '[');
	for (const struct wake *wake = entry->wakes; wake; wake = wake->next) {
		const struct sbmon_waker *waker = &wake->key.waker;

		json_open(json, NULL, '{');
		json_string(json, "cause", wake_cause_name(waker->cause));
		write_id(json, "pid", waker->pid, waker->pid);
		write_id(json, "tid", waker->tid, waker->tid);
		json_string(json, "comm", *waker->comm ? waker->comm : NULL);
		json_number(json, "samples", wake->samples);
		json_number(json, "value", wake->weight);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void write_stacks(const struct report *report, struct json *json)
{
	json_open(json, "stacks", '[');
	for (size_t i = 0; i < report->entries.count; i++) {
		const struct entry *entry = report->entries.all[i];

		json_open(json, NULL, '{');
		write_id(json, "pid", entry->key.thread->key.pid, true);
		write_id(json, "tid", entry->key.thread->key.tid, true);
		json_string(json, "comm", entry->key.comm);
		json_string(json, "state", state_name(entry->key.state));
		json_number(json, "samples", entry->samples);
		json_number(json, "value", entry->weight);
		json_open(json, "frames", '[');
		for (uint32_t depth = 0; depth < entry->key.depth; depth++)
			json_number(json, NULL, entry->key.sites[depth]);
		json_close(json, ']');
		write_wakers(entry, json);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static bool write_json(struct report *report, struct out *out)
{
	const struct recording *recording = report->recording;
	struct json json;

	if (!json_init(&json, out))
		return false;
	sort_by_weight(report);
	json_open(&json, NULL, '{');
	json_string(&json, "unit", recording->in_time ? "ns" : recording->unit);
	json_number(&json, "duration_ns", recording->last_ns - recording->first_ns);
	json_number(&json, "samples", report->samples);
	json_number(&json, "value", report->weight);
	json_number(&json, "lost", recording->lost);
	write_threads(report, &json);
	write_frames(report, &json);
	write_stacks(report, &json);
	json_close(&json, '}');
	json_end_line(&json);
	json_release(&json);
	return true;
}

static const struct report_format json_report = {
	.name = "json",
	.endings = (const char *const[]){ ".json", NULL },
	.details = DETAIL_THREADS | DETAIL_STATES | DETAIL_BINARIES | DETAIL_WAKERS | DETAIL_LINES,
	.write = write_json,
};
FORMAT(json_report);
