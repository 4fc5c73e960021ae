// SPDX-License-Identifier: GPL-2.0-only
#include "replay.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	return replay(file_of("", 0, bytes, size));
}
