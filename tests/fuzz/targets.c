// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "fuzz.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *list = strndup((const char *)bytes, size);
	const struct sbmon_target specs[] = {
		{ .pids = list }, { .cpus = list }, { .cgroups = list }, { .comm = list }
	};
	struct target target;

	for (size_t i = 0; i < sizeof(specs) / sizeof(*specs); i++) {
		if (target_parse(&target, &specs[i]))
			continue;
		for (size_t cpu = 1; cpu < target.cpus.count; cpu++)
			if (target.cpus.all[cpu - 1] >= target.cpus.all[cpu])
				abort();
		patterns_match_cgroup(&target.cgroups,
				      "/system.slice/aaaaaaaaaaaaaaaaaaaaaaaa.service");
		patterns_match(&target.comm, "aaaaaaaaaaaaaaa");
		target_release(&target);
	}
	free(list);
	return 0;
}
