// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "list.h"
#include "util.h"

#define CPU_MAX 8191
#define BLANKS " \t\r\n"

static size_t item_length(const char *list)
{
	size_t length, depth = 0;

	for (length = 0; list[length] && (depth || list[length] != ','); length++) {
		if (list[length] == '\\' && list[length + 1])
			length++;
		else if (strchr("{[(", list[length]))
			depth++;
		else if (depth && strchr("}])", list[length]))
			depth--;
	}
	return length;
}

int list_split(const char *list, int (*visit)(const char *item, void *context), void *context)
{
	int error = 0;

	while (list && !error && *(list += strspn(list, BLANKS ","))) {
		size_t length = item_length(list);
		char *item;

		while (isspace((unsigned char)list[length - 1]) && length > 1)
			length--;
		item = strndup(list, length);
		if (!item)
			return fail_no_memory();
		error = visit(item, context);
		free(item);
		list += length;
	}
	return error;
}

static int compare_numbers(const void *a, const void *b)
{
	int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;

	return (left > right) - (left < right);
}

void numbers_sort(struct numbers *numbers)
{
	size_t kept = 0;

	if (!numbers->count)
		return;
	qsort(numbers->all, numbers->count, sizeof(*numbers->all), compare_numbers);
	for (size_t i = 1; i < numbers->count; i++)
		if (numbers->all[i] != numbers->all[kept])
			numbers->all[++kept] = numbers->all[i];
	numbers->count = kept + 1;
}

int numbers_add_range(struct numbers *numbers, long first, long last)
{
	if (array_reserve(&numbers->all, &numbers->capacity, numbers->count + last - first + 1,
			  sizeof(*numbers->all)))
		return -ENOMEM;
	while (first <= last)
		numbers->all[numbers->count++] = (int32_t)first++;
	return 0;
}

/* Reads digits and the blanks around them. Returns -1 if there are none. */
static long take_number(const char **text)
{
	char *end;
	long number;

	*text += strspn(*text, BLANKS);
	if (!isdigit((unsigned char)**text))
		return -1;
	number = strtol(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return number;
}

/* Blanks separate too, which is how pidof and pgrep print. */
static int add_pids(const char *item, void *numbers)
{
	for (const char *rest = item; *rest;) {
		long pid = take_number(&rest);

		if (pid < 1 || pid > INT32_MAX)
			return fail(-EINVAL, "'%s' is not a process id: give a list such as 12,34",
				    item);
		if (numbers_add_range(numbers, pid, pid))
			return -ENOMEM;
	}
	return 0;
}

static int add_cpus(const char *item, void *context)
{
	struct numbers *numbers = context;

	for (const char *rest = item; *rest;) {
		long first = take_number(&rest), last = first;

		if (*rest == '-') {
			rest++;
			last = take_number(&rest);
		}
		if (first < 0 || last < first || last > CPU_MAX)
			return fail(
				-EINVAL,
				"'%s' is not a CPU or a range of CPUs up to %d: give a list such as 0,2-5",
				item, CPU_MAX);
		if (numbers_add_range(numbers, first, last))
			return -ENOMEM;
		if (numbers->count > 2UL * CPU_MAX)
			numbers_sort(numbers);
	}
	return 0;
}

int numbers_parse_pids(struct numbers *numbers, const char *list)
{
	int error = list_split(list, add_pids, numbers);

	numbers_sort(numbers);
	return error;
}

int numbers_parse_cpus(struct numbers *numbers, const char *list)
{
	int error = list_split(list, add_cpus, numbers);

	numbers_sort(numbers);
	return error;
}

bool numbers_has(const struct numbers *numbers, int32_t number)
{
	return numbers->count &&
	       bsearch(&number, numbers->all, numbers->count, sizeof(number), compare_numbers);
}

void numbers_release(struct numbers *numbers)
{
	free(numbers->all);
	*numbers = (struct numbers){};
}
