# SPDX-License-Identifier: GPL-2.0-only
# This test sees each allocation that sbmon's own code and libperf make.

$(O)/tests/live/no_memory: private LDLIBS += \
	$(foreach call,malloc calloc realloc reallocarray strdup strndup,-Wl,--wrap=$(call))

# Under ASan libperf allocates for each reference, and takes it for granted that this works.
$(LIBPERF_SOURCES:%=$(O)/libperf/%.o) $(O)/sideband/live/evlist.o: \
	override CPPFLAGS += -U__SANITIZE_ADDRESS__
