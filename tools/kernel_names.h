/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TOOLS_KERNEL_NAMES_H
#define TOOLS_KERNEL_NAMES_H

#include <stdbool.h>

#define KERNEL_NAMES_REMEDY "that takes CAP_SYSLOG, and kernel.kptr_restrict below 2"

/* Whether the kernel shows us where its functions are. */
bool kernel_has_names(void);

#endif
