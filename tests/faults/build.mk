# SPDX-License-Identifier: GPL-2.0-only
# This test sees each allocation that sbmon's own code and libperf make.

$(O)/tests/live/no_memory: private LDLIBS += \
	$(foreach call,malloc calloc realloc reallocarray strdup strndup,-Wl,--wrap=$(call))
