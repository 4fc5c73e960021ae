// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>

#include "output/json.h"
#include "output/text.h"
#include "support/test.h"

static void names_become_distinct_text(void **state)
{
	assert_string_equal(text_of("plain name", NULL, 0), "plain name");
	assert_string_equal(text_of("a\033[2J\n\x7f", NULL, 0), "a\\x1b[2J\\x0a\\x7f");
	assert_string_equal(text_of("\\x1b", NULL, 0), "\\\\x1b");
	assert_string_equal(text_of("a;b", ";", 0), "a\\x3bb");
	/* Whole characters stay; a cut one, a C1 control and a surrogate do not. */
	assert_string_equal(text_of("\xe6\x97\xa5\xe6\x9c", NULL, 0), "\xe6\x97\xa5\\xe6\\x9c");
	assert_string_equal(text_of("\xc2\x9b\xed\xa0\x80", NULL, 0), "\\xc2\\x9b\\xed\\xa0\\x80");
	assert_int_equal(text_width("a\xe6\x97\xa5"), 3);
}

static void durations_keep_three_digits(void **state)
{
	assert_string_equal(duration_text(999), "999ns");
	assert_string_equal(duration_text(1000), "1.00us");
	assert_string_equal(duration_text(12345678), "12.3ms");
	assert_string_equal(duration_text(999999999), "999ms");
	assert_string_equal(duration_text(59999999999), "59.9s");
	assert_string_equal(duration_text(3725000000000), "1h02m");
}

static void json_is_valid_for_any_bytes(void **state)
{
	char *path = scratch("json");
	struct out *out = out_open(path, -1, 0);
	struct json json;

	assert_true(json_init(&json, out));
	json_open(&json, NULL, '[');
	json_string(&json, NULL, "\"\\\n\xff");
	json_number(&json, NULL, 0);
	json_number(&json, NULL, 100);
	json_number(&json, NULL, UINT64_MAX);
	json_close(&json, ']');
	json_release(&json);
	assert_int_equal(out_close(out), 0);
	assert_string_equal(read_file(path), "[\"\\\"\\\\\\n\\\\xff\",0,100,18446744073709551615]");
}

static void numbers_are_right_around_each_power(void **state)
{
	char *path = scratch("numbers"), *expected = format("%s", "");
	struct out *out = out_open(path, -1, 0);
	uint64_t ten = 1;

	for (int bit = 0; bit < 64; bit++, ten *= bit < 20 ? 10 : 1) {
		const unsigned long long numbers[] = { ten - 1, ten, (1ULL << bit) - 1,
						       1ULL << bit };

		for (size_t i = 0; i < 4; i++) {
			out_padded(out, numbers[i], 3, '0');
			out_char(out, ' ');
			expected = format("%s%03llu ", expected, numbers[i]);
		}
	}
	assert_int_equal(out_close(out), 0);
	assert_string_equal(read_file(path), expected);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(names_become_distinct_text),
		TEST(durations_keep_three_digits),
		TEST(numbers_are_right_around_each_power),
		TEST(json_is_valid_for_any_bytes),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return RUN_TESTS(tests, argc, argv);
}
