// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "events/events.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *list = strndup((const char *)bytes, size);
	struct named_events events = {};

	if (!events_parse(&events, list))
		for (size_t i = 0; i < events.count; i++)
			if (events.all[i].leader > i || !*events.all[i].name)
				abort();
	events_release(&events);
	free(list);
	return 0;
}
