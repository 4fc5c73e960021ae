// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>

#include "output/text.h"
#include "text_stack.h"

#define WIDTH 100
#define MAX_KERNEL_ROWS 1
#define MAX_USER_ROWS 4
#define MORE_WIDTH 10 /* of " < 12 more" */
#define FUNCTION_WIDTH 36
#define BINARY_WIDTH 16

struct chain {
	struct out *out;
	int column, rows_left;
};

/* Every wait, or every system call, passes through these. */
static bool is_plumbing(const struct site *site)
{
	static const char *const names[] = { "__schedule",	 "schedule",
					     "do_syscall_64",	 "x64_sys_call",
					     "entry_SYSCALL_64", "entry_SYSCALL_64_after_hwframe" };

	for (size_t i = 0; site->key.kernel && i < sizeof(names) / sizeof(*names); i++)
		if (!strcmp(site->key.label, names[i]))
			return true;
	return false;
}

/* The line that a reader wants is in the program, and not in its language's library. */
static bool is_library(const struct site *site)
{
	static const char *const files[] = { "/usr/include/*", "/usr/lib/*", "/rustc/*",
					     "library/std/*" };

	for (size_t i = 0; site->key.file && i < sizeof(files) / sizeof(*files); i++)
		if (!fnmatch(files[i], site->key.file, 0))
			return true;
	return site->key.binary && !fnmatch("*/libc.so*", site->key.binary, 0);
}

/* False if there is no room for it. */
static bool add_link(struct chain *chain, const struct site *site, uint32_t repeats)
{
	const char *text =
		text_of(is_library(site) ? site->key.label : site_caption(site), NULL, 0);
	char times[16] = "";
	int width = text_width(text) +
		    (repeats > 1 ? snprintf(times, sizeof(times), " x%u", repeats) : 0);
	int room = WIDTH - (chain->rows_left ? (int)strlen(" <") : MORE_WIDTH) - chain->column;

	if (chain->column > INDENT && width + (int)strlen(" < ") > room) {
		if (!chain->rows_left--)
			return false;
		out_printf(chain->out, " <\n%*s", INDENT, "");
		chain->column = INDENT;
	} else if (chain->column > INDENT) {
		out_string(chain->out, " < ");
		chain->column += (int)strlen(" < ");
	}
	out_string(chain->out, text);
	out_string(chain->out, times);
	chain->column += width;
	return true;
}

/* The frames from @first to before @end, which are all the kernel's or all the program's. */
static void write_chain(const struct report *report, const struct entry *entry, uint32_t first,
			uint32_t end, struct out *out)
{
	bool kernel = site_at(report, entry, first)->key.kernel;
	struct chain chain = { out, INDENT, (kernel ? MAX_KERNEL_ROWS : MAX_USER_ROWS) - 1 };

	while (end - first > 1 && is_plumbing(site_at(report, entry, first)))
		first++;
	while (end - first > 1 && entry->key.state != SBMON_RUNNING &&
	       is_plumbing(site_at(report, entry, end - 1)))
		end--;

	out_printf(out, "%*s  ", INDENT - 2, kernel ? "kernel" : "user");
	for (uint32_t repeats; end > first; end -= repeats) {
		const struct site *site = site_at(report, entry, end - 1);

		for (repeats = 1;
		     end - repeats > first && site_at(report, entry, end - repeats - 1) == site;)
			repeats++;
		if ((site->key.inlined && is_library(site)) || add_link(&chain, site, repeats))
			continue;
		out_printf(out, " < %u more", end - first);
		break;
	}
	out_char(out, '\n');
}

void write_stack_briefly(const struct report *report, const struct entry *entry, struct out *out)
{
	for (uint32_t end = entry->key.depth, first; end; end = first) {
		bool kernel = site_at(report, entry, end - 1)->key.kernel;

		for (first = end; first && site_at(report, entry, first - 1)->key.kernel == kernel;)
			first--;
		write_chain(report, entry, first, end, out);
	}
}

void write_stack_fully(const struct report *report, const struct entry *entry, struct out *out)
{
	for (uint32_t depth = entry->key.depth; depth--;) {
		const struct site *site = site_at(report, entry, depth);

		out_spaces(out, INDENT);
		out_name(out, site->key.label, FUNCTION_WIDTH);
		out_string(out, "  ");
		out_name(out, site->key.inlined ? "(inlined)" : basename(site->key.binary ?: "-"),
			 site->key.file ? BINARY_WIDTH : 0);
		if (site->key.file)
			out_printf(out, "  %s:%u", text_of(site->key.file, NULL, 0),
				   site->key.line);
		out_char(out, '\n');
	}
}
