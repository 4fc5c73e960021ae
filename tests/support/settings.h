/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to the whole machine, which last until the test ends. Only for guests. */
#ifndef TESTS_SUPPORT_SETTINGS_H
#define TESTS_SUPPORT_SETTINGS_H

#include <stdbool.h>

void set_file(const char *path, const char *value);
void set_online(int cpu, bool online);
void set_mount(const char *type, const char *folder);

#endif
