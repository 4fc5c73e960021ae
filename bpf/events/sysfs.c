// SPDX-License-Identifier: GPL-2.0-only
/* Each PMU has a folder that gives its type, the bits of its terms, and its named events. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lookup.h"
#include "util.h"

#define TEXT_SIZE 4096

struct encoding {
	struct named_event *event;
	const char *devices, *pmu;
	bool in_alias; /* the terms are the kernel's, and name no further event */
};

/* Reads PMU/@folder@name@suffix without its newline. Returns whether there is such a file. */
static bool read_file(const struct encoding *encoding, const char *folder, const char *name,
		      const char *suffix, char text[TEXT_SIZE])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s%s%s", encoding->devices, encoding->pmu, folder, name,
		 suffix);
	if (read_text_at(AT_FDCWD, path, text, TEXT_SIZE) < 0)
		return false;
	text[strcspn(text, "\n")] = '\0';
	return true;
}

static __u64 *find_field(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* A format such as "config:0-7,32-35" lists the bits that a value is spread over. */
static int deposit(struct encoding *encoding, const char *term, char *format, uint64_t value)
{
	__u64 *field = find_field(&encoding->event->attr, strsep(&format, ":"));
	struct numbers bits = {};
	int error = field ? numbers_parse_cpus(&bits, format) : 0;

	for (size_t i = 0; i < bits.count && bits.all[i] < 64; i++, value >>= 1)
		*field = (*field & ~(1ULL << bits.all[i])) | (value & 1) << bits.all[i];
	if (!error && value)
		error = fail(-EINVAL, "'%s' has only %zu bits in the PMU %s: give a smaller value",
			     term, bits.count, encoding->pmu);
	numbers_release(&bits);
	return error;
}

/* The host program's locale may write a comma where the kernel writes a point. */
static double parse_scale(const char *text)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	double scale = strtod_l(text, NULL, plain);

	freelocale(plain);
	return scale;
}

static int apply_term(const char *item, void *context);

static int apply_alias(const struct encoding *encoding, const char *name, const char *terms)
{
	struct encoding inner = *encoding;
	struct named_event *event = encoding->event;
	char text[TEXT_SIZE];

	if (read_file(encoding, "events/", name, ".scale", text))
		event->scale = parse_scale(text);
	if (read_file(encoding, "events/", name, ".unit", text))
		snprintf(event->unit, sizeof(event->unit), "%.*s", EVENT_UNIT_SIZE - 1, text);
	inner.in_alias = true;
	return list_split(terms, apply_term, &inner);
}

/* A word without a value is a one-bit term, an event of the PMU's, or one of perf's. */
static int apply_word(struct encoding *encoding, char *word)
{
	struct named_event generic = {};
	struct perf_event_attr *attr = &encoding->event->attr;
	char text[TEXT_SIZE], name[2 * EVENT_NAME_MAX];

	for (char *at = word; *at; at++)
		*at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
	if (read_file(encoding, "format/", word, "", text))
		return deposit(encoding, word, text, 1);
	if (!encoding->in_alias && !strchr(word, '.') &&
	    read_file(encoding, "events/", word, "", text))
		return apply_alias(encoding, word, text);

	if (!generic_find(&generic, word) && generic.attr.type == PERF_TYPE_RAW) {
		attr->config = generic.attr.config;
		return 0;
	}
	if (!generic_find(&generic, word) && !strncmp(encoding->pmu, "cpu", 3) &&
	    (generic.attr.type == PERF_TYPE_HARDWARE || generic.attr.type == PERF_TYPE_HW_CACHE)) {
		/* With one kind of core there is nothing to choose. */
		attr->config = generic.attr.config;
		if (encoding->pmu[3])
			attr->config |= (uint64_t)attr->type << PERF_PMU_TYPE_SHIFT;
		attr->type = generic.attr.type;
		return 0;
	}
	snprintf(name, sizeof(name), "%s/%s/", encoding->pmu, word);
	return fail_unknown_event(encoding->devices, name);
}

static int apply_number(struct encoding *encoding, const char *term, uint64_t value)
{
	struct perf_event_attr *attr = &encoding->event->attr;
	__u64 *field = find_field(attr, term);
	char format[TEXT_SIZE];

	if (!strcmp(term, "period") || !strcmp(term, "freq")) {
		attr->sample_period = value;
		attr->freq = *term == 'f';
	} else if (field) {
		*field = value;
	} else if (read_file(encoding, "format/", term, "", format)) {
		return deposit(encoding, term, format, value);
	} else {
		return fail(-EINVAL, "the PMU %s has no term '%s': see %s/%s/format", encoding->pmu,
			    term, encoding->devices, encoding->pmu);
	}
	return 0;
}

static int rename_event(struct named_event *event, const char *name)
{
	size_t length = strlen(name);
	bool quoted = length > 1 && *name == '\'' && name[length - 1] == '\'';

	free(event->name);
	event->name = quoted ? strndup(name + 1, length - 2) : strdup(name);
	return event->name ? 0 : fail_no_memory();
}

static int apply_term(const char *item, void *context)
{
	struct encoding *encoding = context;
	const char *value = strchr(item, '=');
	char term[EVENT_NAME_MAX], *end;
	uint64_t number;

	snprintf(term, sizeof(term), "%.*s", (int)strcspn(item, "="), item);
	for (end = term + strlen(term); end > term && end[-1] == ' ';)
		*--end = '\0';
	if (!value)
		return apply_word(encoding, term);
	value += 1 + strspn(value + 1, " ");
	if (!strcmp(term, "name"))
		return rename_event(encoding->event, value);
	/* The kernel leaves this one for the user to fill in. */
	if (encoding->in_alias && *value == '?')
		return 0;

	errno = 0;
	number = strtoull(value, &end, strncasecmp(value, "0x", 2) ? 10 : 16);
	if (errno || *value < '0' || *value > '9' || *end)
		return fail(-EINVAL, "'%s' needs a number, such as %s=0x3c", item, term);
	return apply_number(encoding, term, number);
}

int sysfs_apply_terms(struct named_event *event, const char *devices, const char *pmu,
		      const char *terms)
{
	struct encoding encoding = { .event = event, .devices = devices, .pmu = pmu };

	return list_split(terms, apply_term, &encoding);
}

static bool is_core_pmu(const char *pmu)
{
	return !strcmp(pmu, "cpu") || !strcmp(pmu, "cpu_core") || !strcmp(pmu, "cpu_atom");
}

int sysfs_encode(struct named_event *event, const char *devices, const char *pmu, const char *terms)
{
	struct encoding encoding = { .event = event, .devices = devices, .pmu = pmu };
	char text[TEXT_SIZE];
	int error = 0;

	if (!read_file(&encoding, "", "type", "", text)) {
		event->attr.type = EVENT_TYPE_ABSENT;
		return is_core_pmu(pmu) ? 0 : NOT_FOUND;
	}
	event->attr.type = strtoul(text, NULL, 10);
	event->uncore = read_file(&encoding, "", "cpumask", "", text);
	if (event->uncore || read_file(&encoding, "", "cpus", "", text))
		error = numbers_parse_cpus(&event->cpus, text);
	return error ?: sysfs_apply_terms(event, devices, pmu, terms);
}

struct search {
	const char *name;
	char pmu[EVENT_NAME_MAX];
	int matches;
};

static void consider(const char *full_name, void *context)
{
	struct search *search = context;
	const char *event = strchr(full_name, '/') + 1;
	size_t length = strlen(search->name);

	if (!strncasecmp(event, search->name, length) && event[length] == '/' && !search->matches++)
		snprintf(search->pmu, sizeof(search->pmu), "%.*s", (int)(event - full_name - 1),
			 full_name);
}

int sysfs_find(struct named_event *event, const char *devices, const char *name)
{
	struct search search = { .name = name };

	sysfs_list(devices, consider, &search);
	if (search.matches > 1)
		return fail(-EINVAL, "%d PMUs have an event '%s': choose one, as in %s/%s/",
			    search.matches, name, search.pmu, name);
	return search.matches ? sysfs_encode(event, devices, search.pmu, name) : NOT_FOUND;
}
