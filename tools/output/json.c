// SPDX-License-Identifier: GPL-2.0-only
#include <yajl/yajl_gen.h>

#include "command.h"
#include "json.h"
#include "text.h"

static void print(void *out, const char *bytes, size_t size)
{
	out_bytes(out, bytes, size);
}

bool json_init(struct json *json, struct out *out)
{
	*json = (struct json){ .out = out, .strings = yajl_gen_alloc(NULL) };
	if (json->strings)
		return yajl_gen_config(json->strings, yajl_gen_print_callback, print, out);
	complain("out of memory");
	return false;
}

void json_release(struct json *json)
{
	if (json->strings)
		yajl_gen_free(json->strings);
}

void json_quote(struct json *json, const char *name)
{
	const char *text = text_of(name, NULL, TEXT_KEEP_ASCII);

	yajl_gen_string(json->strings, (const unsigned char *)text, strlen(text));
	yajl_gen_reset(json->strings, NULL);
}
