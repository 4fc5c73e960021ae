// SPDX-License-Identifier: GPL-2.0-only
/* The records of BPF usage, as a file from a stranger may have them. */
#include <errno.h>
#include <sbmon/usage.h>
#include <stdio.h>
#include <string.h>

#include "support/test.h"

#include "state.h"
#include "usage/records.h"

struct rig {
	struct state state;
	char text[512]; /* of the last event */
};

#define append(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

static int keep(const struct sbmon_event *event, void *context)
{
	struct rig *rig = context;

	*rig->text = '\0';
	for (uint32_t i = 0; i < event->bpf_usage->nr_progs; i++) {
		const struct sbmon_prog_usage *usage = event->bpf_usage->progs[i];

		append(rig->text, "%u+%lu", usage->prog->id, usage->runs);
		for (uint32_t j = 0; j < usage->nr_holders; j++)
			append(rig->text, ",%s", usage->holders[j]->comm);
		for (uint32_t j = 0; j < usage->nr_attachments; j++)
			append(rig->text, ",%s", usage->attachments[j]->target);
		append(rig->text, ";");
	}
	return 0;
}

static void release(void *rig)
{
	state_release(rig);
}

static struct rig *rig_new(void)
{
	struct rig *rig = allocate(sizeof(*rig));

	assert_ok(dispatch_add(
		&rig->state.dispatch,
		&(struct consumer){ .mask = SBMON_BPF_USAGE, .callback = keep, .context = rig }));
	defer(release, rig);
	return rig;
}

/* The copy has no bytes to spare, so a sanitizer sees any read beyond it. */
static int apply(struct rig *rig, uint32_t type, uint32_t kind, const void *body, size_t size)
{
	struct record record = { .header = &(struct perf_event_header){ .type = type },
				 .kind = kind,
				 .body = memcpy(allocate(size ?: 1), body, size),
				 .size = size };

	return state_apply(&rig->state, &record);
}

static void load(struct rig *rig, uint32_t id)
{
	struct body_bpf body = { .type = PERF_BPF_EVENT_PROG_LOAD, .id = id };

	assert_ok(apply(rig, PERF_RECORD_BPF_EVENT, 0, &body, sizeof(body)));
}

#define RECORD(rig, kind, type, ...)                                           \
	assert_ok(apply(rig, PERF_RECORD_SBMON, kind, (type[]){ __VA_ARGS__ }, \
			sizeof((type[]){ __VA_ARGS__ })))
#define READINGS(rig, ...) \
	RECORD(rig, RECORD_USAGE_READINGS, struct record_usage_reading, __VA_ARGS__)

static const char *done(struct rig *rig, uint64_t flags)
{
	RECORD(rig, RECORD_USAGE_DONE, struct record_usage_done, { .flags = flags });
	return rig->text;
}

static void runs_are_what_came_since_the_last_reading(void **state)
{
	struct rig *rig = rig_new();

	load(rig, 1);
	load(rig, 2);
	READINGS(rig, { .id = 2, .runs = 100 });
	assert_string_equal(done(rig, 0), "2+0;");
	READINGS(rig, { .id = 1, .runs = 7 }, { .id = 2, .runs = 130 }, { .id = 3, .runs = 5 });
	assert_string_equal(done(rig, 0), "1+7;2+30;");

	/* The load of the third is found late, and the second goes backwards. */
	load(rig, 3);
	READINGS(rig, { .id = 2, .runs = 1 }, { .id = 3, .runs = 9 });
	assert_string_equal(done(rig, 0), "2+0;3+9;");
}

static void holders_are_sorted_and_last_until_the_next_scan(void **state)
{
	static const char attachment[] = "\2\0\0\0xdp\0eth0";
	struct rig *rig = rig_new();

	load(rig, 1);
	load(rig, 2);
	RECORD(rig, RECORD_USAGE_HOLDERS, struct record_usage_holder, { 2, 9, "nine" },
	       { 1, 9, "nine" }, { 2, 3, "0123456789abcdef" }, { 2, 9, "nine" },
	       { UINT32_MAX, 1, "stray" });
	for (int i = 0; i < 2; i++)
		assert_ok(apply(rig, PERF_RECORD_SBMON, RECORD_USAGE_ATTACHMENT, attachment,
				sizeof(attachment)));
	for (int i = 0; i < 2; i++) {
		READINGS(rig, { .id = 1 }, { .id = 2 });
		assert_string_equal(done(rig, i ? 0 : USAGE_SCANNED),
				    "1+0,nine;2+0,0123456789abcde,nine,eth0;");
	}
	READINGS(rig, { .id = 1 }, { .id = 2 });
	assert_string_equal(done(rig, USAGE_SCANNED), "1+0;2+0;");
}

static void records_that_are_cut_short_are_refused(void **state)
{
	static const char attachment[] = "\2\0\0\0xdp\0eth0";
	static const char zeros[64];
	struct rig *rig = rig_new();

	for (size_t size = 0; size < sizeof(attachment); size++)
		assert_int_equal(
			apply(rig, PERF_RECORD_SBMON, RECORD_USAGE_ATTACHMENT, attachment, size),
			-EBADMSG);
	assert_int_equal(apply(rig, PERF_RECORD_SBMON, RECORD_USAGE_READINGS, zeros, 33), -EBADMSG);
	assert_int_equal(apply(rig, PERF_RECORD_SBMON, RECORD_USAGE_HOLDERS, zeros, 23), -EBADMSG);
	assert_int_equal(apply(rig, PERF_RECORD_SBMON, RECORD_USAGE_DONE, zeros, 16), -EBADMSG);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(runs_are_what_came_since_the_last_reading),
		TEST(holders_are_sorted_and_last_until_the_next_scan),
		TEST(records_that_are_cut_short_are_refused),
	};

	return RUN_TESTS(tests, argc, argv);
}
