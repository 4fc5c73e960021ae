sbmon_get_stats(3)

# NAME

sbmon_get_stats, sbmon_record_name - count the records

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_get_stats(struct sbmon *mon, struct sbmon_stats *stats);
const char *sbmon_record_name(uint32_t type);
```

# DESCRIPTION

*sbmon_get_stats*() works at any time and from any thread. Set *stats->size*
first. It tells the records so far by type, those of unknown types, and the
losses. For a replay it also tells the progress, and in *cut_at* the offset at
which the file ended too early.

A replay that starts without a subscriber only counts, which is several times
faster.

*sbmon_record_name*() returns a name such as "FORK", or NULL.

# SEE ALSO

*libsbmon*(3), *sbmon-replay*(1)
