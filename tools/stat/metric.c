// SPDX-License-Identifier: GPL-2.0-only
/* The figure that perf derives from each count. */
#include <strings.h>

#include "format.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

static const struct {
	const char *misses, *accesses, *unit;
} caches[] = {
	{ "L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses" },
	{ "L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses" },
	{ "LLC-load-misses", "LLC-loads", "of all LL-cache accesses" },
	{ "dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses" },
	{ "iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses" },
};

static const char *modifiers_of(const struct sbmon_counter *counter)
{
	return strchrnul(counter->name, ':');
}

static bool is_named(const struct sbmon_counter *counter, const char *name)
{
	return !strncasecmp(counter->name, name, strlen(name)) &&
	       counter->name + strlen(name) == modifiers_of(counter);
}

/*
 * The row's mean count of the event that has @meaning, and @name unless that
 * is NULL; else 0. But for a clock, it must have the same modifiers. Of several,
 * the one before is likeliest to be in the same group.
 */
static double count_of(const struct place *at, enum sbmon_meaning meaning, const char *name)
{
	double count = 0;

	for (size_t i = 0; i < at->aggregate->nr_counters; i++) {
		const struct sbmon_counter *other = &at->aggregate->counters[i];

		if (count && other > at->counter)
			break;
		if (other->meaning != meaning || !other->scale || (name && !is_named(other, name)))
			continue;
		if (meaning == SBMON_MEANS_CPU_TIME ||
		    !strcmp(modifiers_of(other), modifiers_of(at->counter)))
			count = aggregate_mean(at->aggregate, &at->row->cells[i].value) /
				other->scale;
	}
	return count;
}

static struct metric ratio(double value, double base, const char *unit, int decimals)
{
	return (struct metric){ base ? unit : NULL, base ? value / base : 0, decimals, false };
}

static struct metric share(double value, double base, const char *unit)
{
	struct metric metric = ratio(100 * value, base, unit, 2);

	metric.percent = true;
	return metric;
}

static struct metric rate(double value, double cpu_ns)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct metric metric = ratio(value * NSEC_PER_SEC, cpu_ns, units[0], 3);

	for (size_t i = 1; i < ARRAY_SIZE(units) && metric.value > 1000; i++) {
		metric.value /= 1000;
		metric.unit = units[i];
	}
	return metric;
}

struct metric metric_of(const struct place *at, double value)
{
	double cpu_ns = count_of(at, SBMON_MEANS_CPU_TIME, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++)
		if (is_named(at->counter, caches[i].misses))
			return share(value, count_of(at, SBMON_MEANS_OTHER, caches[i].accesses),
				     caches[i].unit);

	switch (at->counter->meaning) {
	case SBMON_MEANS_CPU_TIME:
		return ratio(cpu_ns, aggregate_mean(at->aggregate, &at->aggregate->elapsed_ns),
			     "CPUs utilized", 3);
	case SBMON_MEANS_WALL_TIME:
		return (struct metric){};
	case SBMON_MEANS_CYCLES:
		return ratio(value, cpu_ns, "GHz", 3);
	case SBMON_MEANS_INSTRUCTIONS:
		return ratio(value, count_of(at, SBMON_MEANS_CYCLES, NULL), "insn per cycle", 2);
	case SBMON_MEANS_BRANCH_MISSES:
		return share(value, count_of(at, SBMON_MEANS_BRANCHES, NULL), "of all branches");
	case SBMON_MEANS_CACHE_MISSES:
		return share(value, count_of(at, SBMON_MEANS_CACHE_REFERENCES, NULL),
			     "of all cache refs");
	default:
		return rate(value, cpu_ns);
	}
}
