libsbmon(3)

# NAME

libsbmon - BPF, task and cgroup events, counters and profiles from one thread

# SYNOPSIS

```
#include <sbmon/sbmon.h>

cc program.c $(pkg-config --cflags --libs sbmon)
```

# DESCRIPTION

One handle is one run. Make it with *sbmon_new*(3), register callbacks with
*sbmon_subscribe*(3), perhaps name a target with *sbmon_watch*(3), then run it
with *sbmon_start*(3). The same callbacks serve a live run and a replay.

- Calls return a negative errno on failure, and *sbmon_error*(3) then has the
  cause and the remedy.
- The library never prints, exits or handles signals. Handles share nothing.
- Once started, a handle may be used from any thread.
- Callbacks run one at a time on the handle's thread, in time order, with no lock
  held. What they receive is borrowed until they return.
- The tables gain an entry before its first event and lose it after its last.
- Option structs start with their size, which the caller sets, and only grow.
  Zero is always the default.
- Later releases may append to the structs that the library hands out, and add
  values to enums. Only _sbmon_value_ and _sbmon_jit_range_ come as arrays, and
  they never grow.

The library contains libperf, so a program that links it falls under version 2
of the GNU General Public License.

# SEE ALSO

*sbmon*(1), *sbmon_save*(3), *sbmon_add_event*(3), *sbmon_find_task*(3),
*sbmon_get_stats*(3), *sbmon_count*(3), *sbmon_profile*(3),
*sbmon_track_symbols*(3), *sbmon_measure_bpf*(3)
