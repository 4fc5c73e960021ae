// SPDX-License-Identifier: GPL-2.0-only
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#include "demangle.h"
#include "table.h"

struct output {
	char text[SYMBOL_MAX_NAME];
	size_t size;
	jmp_buf full;
};

/* Each back reference can double a name, and a demangler has no other way to be stopped. */
static void append(const char *piece, size_t size, void *context)
{
	struct output *output = context;

	if (size > sizeof(output->text) - output->size)
		longjmp(output->full, 1);
	memcpy(output->text + output->size, piece, size);
	output->size += size;
}

static bool expand(struct output *output, const char *name)
{
	if (setjmp(output->full))
		return false;
	/* Rust's older names are valid C++ ones too. */
	output->size = 0;
	if (rust_demangle_callback(name, 0, append, output))
		return true;
	output->size = 0;
	return cplus_demangle_v3_callback(name, 0, append, output);
}

char *demangle(const char *name)
{
	bool mangled = name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
	struct output output;

	return mangled && expand(&output, name) ? strndup(output.text, output.size) : strdup(name);
}
