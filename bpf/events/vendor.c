// SPDX-License-Identifier: GPL-2.0-only
/*
 * libpfm4 knows the names in the processors' manuals. It is opened only when one
 * is needed: to relocate its tables would cost every start time, and 2 MB.
 */
#include "lookup.h"

/* After the kernel's header, or it brings a copy of its own. */
#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>

#include "util.h"

#define POINTER_TO(function) __typeof__(&(function)) function
#define FIND(library, function) (libpfm.function = dlsym(library, #function))

/* Written once, and the same for every handle. */
static struct {
	POINTER_TO(pfm_initialize);
	POINTER_TO(pfm_get_os_event_encoding);
	POINTER_TO(pfm_get_pmu_info);
	POINTER_TO(pfm_get_event_next);
	POINTER_TO(pfm_get_event_info);
	bool found;
} libpfm;

static void open_libpfm(void)
{
	void *library = dlopen(VENDOR_LIBRARY, RTLD_NOW);

	libpfm.found = library && FIND(library, pfm_initialize) &&
		       FIND(library, pfm_get_os_event_encoding) &&
		       FIND(library, pfm_get_pmu_info) && FIND(library, pfm_get_event_next) &&
		       FIND(library, pfm_get_event_info);
	if (libpfm.found)
		libpfm.pfm_initialize();
}

bool vendor_has_names(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_libpfm);
	return libpfm.found;
}

int vendor_find(struct named_event *event, const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoded = { .attr = &attr, .size = sizeof(encoded) };
	int result;

	if (!vendor_has_names())
		return NOT_FOUND;
	result = libpfm.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
						  PFM_OS_PERF_EVENT, &encoded);
	if (result == PFM_ERR_UMASK)
		return fail(-EINVAL, "the event '%s' needs a unit mask: write %s.MASK", name, name);
	if (result != PFM_SUCCESS)
		return NOT_FOUND;
	event->attr = attr;
	return 0;
}

void vendor_list(name_visitor visit, void *context)
{
	if (!vendor_has_names())
		return;
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
		pfm_pmu_info_t info = { .size = sizeof(info) };

		/* The generic ones are perf's names over again. */
		if (libpfm.pfm_get_pmu_info(pmu, &info) || !info.is_present ||
		    info.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int i = info.first_event; i >= 0; i = libpfm.pfm_get_event_next(i)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (!libpfm.pfm_get_event_info(i, PFM_OS_NONE, &event))
				visit(event.name, context);
		}
	}
}
