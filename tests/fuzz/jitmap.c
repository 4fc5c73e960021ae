// SPDX-License-Identifier: GPL-2.0-only
#include "fuzz.h"
#include "symbols/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	int fd = file_of("", 0, bytes, size);
	struct table table = {};

	if (!load_jit_symbols(&table, fd))
		table_find(&table, 0x1008, true);
	table_release(&table);
	return close(fd);
}
