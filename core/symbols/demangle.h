/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_SYMBOLS_DEMANGLE_H
#define CORE_SYMBOLS_DEMANGLE_H

/*
 * A C++ or Rust name as it is written, without parameters or hash; a copy of
 * any other. The caller frees it. NULL if out of memory.
 */
char *demangle(const char *name);

#endif
