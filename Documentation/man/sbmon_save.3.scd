sbmon_save(3)

# NAME

sbmon_save - write a dump

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_save(struct sbmon *mon, const struct sbmon_save_opts *opts);
```

# DESCRIPTION

Before the start of a live run, subscribes a callback that writes each record to
the perf.data file at *path*. *SBMON_SAVE_ZSTD* in *flags* compresses it. The
path "-" streams to standard output; the command then gets standard error in its
place.

The file is created at the start, with mode 0600 and never through a symbolic
link. An existing one is kept as _path_.old. It is valid after each batch of
records, so it survives a kill or a full disk.

# RETURN VALUE

The subscription's id, or a negative errno. If the file cannot be created,
*sbmon_start*(3) fails. If a write fails, *sbmon_wait*(3) does.

# SEE ALSO

*libsbmon*(3), *sbmon-replay*(1)
