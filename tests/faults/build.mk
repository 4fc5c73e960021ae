# SPDX-License-Identifier: GPL-2.0-only
# These programs see each allocation that sbmon's own code and libperf make.

FAULTS := $(O)/tests/faults
STARVED := $(O)/tests/workloads/sbmon-starved
WORKLOADS += $(STARVED)

$(O)/tests/live/no_memory: $(FAULTS)/allocations.o
$(O)/tests/live/no_memory $(STARVED): private LDLIBS += \
	$(foreach call,malloc calloc realloc reallocarray strdup strndup,-Wl,--wrap=$(call))

$(STARVED): $(TOOL_OBJECTS) $(FAULTS)/allocations.o $(FAULTS)/starved.o $(O)/libsbmon.a
	$(call step,LINK)
	$(Q)$(LINK) -o $@ $^ $(TOOL_LIBS) $(LIB_LIBS) $(LDLIBS)

WORKLOAD_FLAGS_bomb := -Icore/include -Icore -lzstd

# Under ASan libperf allocates for each reference, and takes it for granted that this works.
$(LIBPERF_SOURCES:%=$(O)/libperf/%.o) $(O)/sideband/live/evlist.o: \
	override CPPFLAGS += -U__SANITIZE_ADDRESS__

-include $(wildcard $(FAULTS)/*.d)
