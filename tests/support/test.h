/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What every test program includes. The helpers in this folder fail the test
 * instead of returning errors, and what they make lasts until the test ends.
 * They are for the test's own thread: a callback must not assert.
 */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The library has a fail() of its own. */
#undef fail
#undef fail_msg
#define fail_msg(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)

void fail_test(const char *file, int line, const char *format, ...)
	__attribute__((format(printf, 3, 4), noreturn));

/* The analyser cannot know that a failed assertion does not return. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef assert_in_range
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_non_null(pointer) assert_true(pointer)
#define assert_in_range(value, min, max) assert_true((value) >= (min) && (value) <= (max))
#endif

/* An entry in a list of tests; it cleans up after the test, also if that fails. */
#define TEST(function) cmocka_unit_test_teardown(function, clean_up)

/* main()'s result. An argument such as 'exec_*' selects tests by name. */
#define RUN_TESTS(tests, argc, argv)                            \
	(cmocka_set_test_filter((argc) > 1 ? (argv)[1] : NULL), \
	 cmocka_run_group_tests(tests, NULL, NULL) != 0)

/* Calls what was deferred, last first. */
int clean_up(void **state);
void defer(void (*function)(void *argument), void *argument);

/* For a call of the library's: shows sbmon_error() if it fails, and has its value otherwise. */
#define assert_ok(call) check_call((call), #call, __FILE__, __LINE__)
int check_call(int result, const char *call, const char *file, int line);

/* The same for a call that sets errno. */
#define assert_sys(call) check_system_call((call), #call, __FILE__, __LINE__)
long check_system_call(long result, const char *call, const char *file, int line);

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* Within @percent of @truth, and further off by at most @below or @above. */
void check_within(uint64_t value, uint64_t truth, unsigned int percent, uint64_t below,
		  uint64_t above, const char *file, int line);

#define assert_within_percent(value, truth, percent) \
	check_within(value, truth, percent, 0, 0, __FILE__, __LINE__)

/* An emulated CPU can stand still between the readings of any two clocks. */
#define STALL_NS (in_guest() ? 30000000ULL : 0)

/* A time is within 2% of an oracle that leaves out @slack: start-up, and what was stolen. */
#define assert_time_with_slack(ns, oracle, slack) \
	check_within(ns, oracle, 2, STALL_NS, (slack) + STALL_NS, __FILE__, __LINE__)

/* Polls, and fails only after so long that a slow machine cannot be the cause. */
#define wait_until(condition)                                                           \
	for (uint64_t deadline_ = now_ns() + 60000000000ULL; !(condition); sleep_ms(2)) \
		if (now_ns() > deadline_)                                               \
	fail_msg("waited in vain for %s", #condition)

uint64_t now_ns(void); /* CLOCK_MONOTONIC, as in events */
void sleep_ms(unsigned int milliseconds);

/* Under emulation, where all is some 20 times slower and the machine is the test's own. */
bool in_guest(void);

/* Zeroed memory, and a formatted string. */
void *allocate(size_t size);
char *format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The path of a file in the output folder that this program is in, such as "sbmon". */
char *built(const char *name);
/* A path in an empty folder of this test's own. */
char *scratch(const char *name);

char *read_file(const char *path);
void write_file(const char *path, const char *text);
/* How many entries a folder has, such as /proc/self/fd. */
size_t count_entries(const char *path);

#endif
