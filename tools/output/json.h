/* SPDX-License-Identifier: GPL-2.0-only */
/* Streams JSON. A key is a plain literal; it is NULL in an array and at the top. */
#ifndef TOOLS_OUTPUT_JSON_H
#define TOOLS_OUTPUT_JSON_H

#include "out.h"

struct json {
	struct out *out;
	struct yajl_gen_t *strings;
	bool follows; /* a value precedes, so a comma is due */
};

/* Complains and returns false on failure. */
bool json_init(struct json *json, struct out *out);
void json_release(struct json *json);

/* Writes @name, any bytes, as a quoted string, and nothing around it. */
void json_quote(struct json *json, const char *name);

/* Inline, so that a key's length is known when compiling. */
static inline void json_key(struct json *json, const char *key)
{
	if (json->follows)
		out_char(json->out, ',');
	json->follows = true;
	if (!key)
		return;
	out_char(json->out, '"');
	out_string(json->out, key);
	out_string(json->out, "\":");
}

/* @bracket is '{' or '['. */
static inline void json_open(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	out_char(json->out, bracket);
	json->follows = false;
}

static inline void json_close(struct json *json, char bracket)
{
	out_char(json->out, bracket);
	json->follows = true;
}

static inline void json_end_line(struct json *json)
{
	out_char(json->out, '\n');
	json->follows = false;
}

static inline void json_null(struct json *json, const char *key)
{
	json_key(json, key);
	out_string(json->out, "null");
}

static inline void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	out_string(json->out, value ? "true" : "false");
}

static inline void json_number(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	out_number(json->out, value);
}

/* A NULL @value is null. */
static inline void json_string(struct json *json, const char *key, const char *value)
{
	if (!value) {
		json_null(json, key);
		return;
	}
	json_key(json, key);
	json_quote(json, value);
}

#endif
