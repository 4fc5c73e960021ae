// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mount.h>

#include "settings.h"
#include "test.h"

struct setting {
	const char *path, *value;
};

static void restore(void *argument)
{
	const struct setting *setting = argument;

	write_file(setting->path, setting->value);
}

void set_file(const char *path, const char *value)
{
	struct setting *before = allocate(sizeof(*before));

	assert_true(in_guest());
	*before = (struct setting){ path, read_file(path) };
	defer(restore, before);
	write_file(path, value);
}

void set_online(int cpu, bool online)
{
	set_file(format("/sys/devices/system/cpu/cpu%d/online", cpu), online ? "1" : "0");
}

static void unmount(void *folder)
{
	umount(folder);
}

void set_mount(const char *type, const char *folder)
{
	assert_true(in_guest());
	assert_sys(mount("none", folder, type, 0, NULL));
	defer(unmount, (void *)folder);
}
