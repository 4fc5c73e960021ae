// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "support/monitor.h"
#include "support/test.h"
#include "target.h"

static const char *parsed(int (*parse)(struct numbers *, const char *), const char *list)
{
	struct numbers numbers = {};
	int error = parse(&numbers, list);
	const char *text = "";

	for (size_t i = 0; i < numbers.count; i++)
		text = format("%s%s%d", text, i ? " " : "", numbers.all[i]);
	numbers_release(&numbers);
	return error == -EINVAL ? "refused" : text;
}

static void numbers_mean_what_was_typed(void **state)
{
	static const char *const bad_pids[] = {
		"0", "-3", "1x", "1.5", "2-4", "2147483648", "99999999999999999999"
	};
	static const char *const bad_cpus[] = { "3-1", "1-", "-1", "all", "8192", "0-99999999999" };

	assert_string_equal(parsed(numbers_parse_pids, " 30, 4,,4 ,"), "4 30");
	assert_string_equal(parsed(numbers_parse_pids, "7 5\r\n6\n"), "5 6 7");
	assert_string_equal(parsed(numbers_parse_cpus, "6, 0 - 2,1,\n"), "0 1 2 6");
	for (size_t i = 0; i < sizeof(bad_pids) / sizeof(*bad_pids); i++)
		assert_string_equal(parsed(numbers_parse_pids, bad_pids[i]), "refused");
	for (size_t i = 0; i < sizeof(bad_cpus) / sizeof(*bad_cpus); i++)
		assert_string_equal(parsed(numbers_parse_cpus, bad_cpus[i]), "refused");
}

static bool matches(const char *list, const char *path)
{
	struct patterns patterns = {};
	bool result;

	assert_ok(patterns_parse_cgroups(&patterns, list));
	result = patterns_match_cgroup(&patterns, path);
	patterns_release(&patterns);
	return result;
}

static void cgroup_patterns_match_whole_paths(void **state)
{
	assert_true(matches(" /a.slice/ , b,", "/a.slice"));
	assert_true(matches(" /a.slice/ , b,", "/b"));
	assert_true(matches("/", "/"));
	assert_true(matches("a{1,2},b", "/aa"));
	assert_true(matches("a|ab", "/ab"));
	assert_true(matches("^/a.*$", "/a/b"));
	assert_true(matches("a\\x2db.scope", "/a\\x2db.scope"));
	assert_true(matches("a\\x2d.*", "/a\\x2db.scope"));
	assert_true(matches("c++", "/c++"));
	assert_false(matches("a.slice", "/axslice"));
	assert_false(matches("a.*b", "/ca/b"));
	assert_false(matches("a.*b", "/a/bc"));
	assert_false(matches("/", "/a"));
}

static void bad_targets_are_refused(void **state)
{
	struct target target;

	assert_int_equal(target_parse(&target, TARGET(.pids = " ,")), -EINVAL);
	assert_int_equal(target_parse(&target, TARGET(.comm = "")), -EINVAL);
	assert_int_equal(target_parse(&target, TARGET(.cgroups = "a(")), -EINVAL);
	assert_contains(sbmon_error(), "not a regular expression");
	assert_int_equal(target_parse(&target, TARGET(.comm = "((a{99}){99}){99}")), -EINVAL);
	assert_contains(sbmon_error(), "too large");
}

static void long_name_is_cut_as_the_kernel_cuts_it(void **state)
{
	struct target target;

	assert_ok(target_parse(&target, TARGET(.comm = "systemd-journald")));
	assert_true(patterns_match(&target.comm, "systemd-journal"));
	target_release(&target);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(numbers_mean_what_was_typed),
		TEST(cgroup_patterns_match_whole_paths),
		TEST(bad_targets_are_refused),
		TEST(long_name_is_cut_as_the_kernel_cuts_it),
	};

	return RUN_TESTS(tests, argc, argv);
}
