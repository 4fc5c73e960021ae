/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the symbols of a binary's waiting frames into records, each once. */
#ifndef SIDEBAND_SYMBOLS_SAVER_H
#define SIDEBAND_SYMBOLS_SAVER_H

#include "origins.h"

/* The record in the making. */
struct saver {
	struct sbmon *mon;
	size_t size;
	_Alignas(8) char body[RECORD_MAX_BODY];
};

/* The origin's load must be done. */
void saver_save(struct saver *saver, struct origin *origin);

#endif
