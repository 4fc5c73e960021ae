sbmon_save(3)

# NAME

sbmon_save - write a live run to a file

# SYNOPSIS

```
#include <sbmon/sbmon.h>

int sbmon_save(struct sbmon *mon, const struct sbmon_save_opts *opts);
```

# DESCRIPTION

*sbmon_save*() writes the records of a live run to a dump. A dump is a perf.data
file. You can replay it with *sbmon_new*(3) or *sbmon-replay*(1), and perf can
read it too. Call it before the start. It returns a subscription id.

```
struct sbmon_save_opts {
	size_t size;
	const char *path;
	uint64_t flags;
	uint64_t reader_uid;
};
```

*size*
	The *sizeof* of this struct.

*path*
	The file to write. With "-", the dump is streamed to standard output, and
	the standard output of the run's command goes to standard error instead. A
	FIFO or a character device also gets a stream, if you or root own it.

*flags*
	*SBMON_SAVE_ZSTD* compresses the dump with zstd.

*reader_uid*
	If it is not 0, this user may read the file too. That takes a file system
	with POSIX ACLs. On any other, the file stays private.

The file has mode 0600, and appears at _path_ once the start has succeeded. An
existing file is then renamed to _path_.old, unless it is empty. A start that
fails leaves both alone. A symbolic link is refused.

The dump holds only what the run collects. For example, it has exec paths and
exit statuses only if something made the library load its BPF programs for them,
such as a subscription to *SBMON_EXEC*.

A worker thread writes the dump, through 4 MiB of buffers. If the disk or pipe
is so slow that those fill up, the rings fill next, and the records that the
kernel then drops are counted as lost. The file is valid after every write, so
it can still be read if the process is killed or the disk fills up.

*sbmon_flush*(3) waits until everything that was delivered has been written. The
file is completed when the run ends. To complete it earlier, pass the id to
*sbmon_unsubscribe*(3). That call waits until the file is complete, unless it is
made from a callback.

# EXAMPLE

This program saves ten seconds of the whole machine.

```
#include <sbmon/sbmon.h>
#include <stdio.h>

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
	                           .duration_ms = 10000 };
	struct sbmon_save_opts dump = { .size = sizeof(dump),
	                                .path = "run.data",
	                                .flags = SBMON_SAVE_ZSTD };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) || sbmon_save(mon, &dump) < 0 ||
		sbmon_start(mon) || sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
```

# ERRORS

It returns a positive id, or a negative errno:

*-EINVAL*
	*path* is NULL or empty, or a flag is unknown.

*-EBUSY*
	The run has started.

*-ENOTSUP*
	The handle is for a replay.

If the file cannot be created, *sbmon_start*(3) fails. If a later write fails,
the dump stops but the run continues. Subscribers then get *SBMON_FAILURE* with
the dump's id, and *sbmon_wait*(3) returns the error.

# THREADS

Like all calls that come before the start, it must not run at the same time as
another call on the handle.

# SEE ALSO

*libsbmon*(3), *sbmon_subscribe*(3), *sbmon-replay*(1)
