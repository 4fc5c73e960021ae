// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times the library. Each mode prints one figure.
 *   embed latency        ms from a program's load to its callback, 99th percentile
 *   embed stop           ms for sbmon_stop(), the longest of 20
 *   embed idle           wake-ups a second
 *   embed flush          microseconds for sbmon_flush(); this and the next are medians
 *   embed subscribe      the same to subscribe and unsubscribe during a run
 *   embed tick CGROUPS   the same for a reading of each cgroup in the list
 *   embed find           the same for sbmon_find_task()
 *   embed read FILE...   the same to read all the files, as a program without sbmon would
 *   embed deliver FILE   millions of records a second that reach a callback
 */
#include <fcntl.h>
#include <sbmon/count.h>
#include <string.h>
#include <sys/resource.h>

#include "clock.h"
#include "support/prog.h"

#define LOADS 1000
#define STOPS 20
#define CALLS 101
#define LOOK_UPS 1000
#define IDLE_SECONDS 10
#define EVERYTHING (SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_CGROUP_EVENTS)

static uint64_t delays[LOADS], events;

static void check(int result)
{
	if (result >= 0)
		return;
	fprintf(stderr, "%s\n", sbmon_error());
	exit(1);
}

static int count(const struct sbmon_event *event, void *context)
{
	events++;
	return 0;
}

static int time_load(const struct sbmon_event *event, void *context)
{
	if (event->prog->pid == getpid() && events < LOADS)
		delays[events++] = now_ns() - event->time_ns;
	return 0;
}

static struct sbmon *start(const char *input, uint32_t mask, sbmon_callback callback)
{
	struct sbmon_opts opts = { .size = sizeof(opts), .input = input };
	struct sbmon *mon;

	check(sbmon_new(&mon, &opts));
	check(sbmon_subscribe(mon, mask, callback, NULL));
	check(sbmon_start(mon));
	return mon;
}

static double latency(void)
{
	struct sbmon *mon = start(NULL, SBMON_BPF_LOAD, time_load);

	for (int i = 0; i < LOADS; i++) {
		close(prog_load("latency"));
		usleep(2000);
	}
	sbmon_free(mon);
	return events == LOADS ? percentile(delays, LOADS, 99) / 1e6 : -1;
}

static double stop(void)
{
	for (int i = 0; i < STOPS; i++) {
		struct sbmon *mon = start(NULL, EVERYTHING, count);

		usleep(100000);
		delays[i] = now_ns();
		check(sbmon_stop(mon));
		delays[i] = now_ns() - delays[i];
		sbmon_free(mon);
	}
	return percentile(delays, STOPS, 99) / 1e6;
}

static double idle(void)
{
	struct sbmon *mon = start(NULL, EVERYTHING, count);
	struct rusage before, after;

	sleep(1);
	getrusage(RUSAGE_SELF, &before);
	sleep(IDLE_SECONDS);
	getrusage(RUSAGE_SELF, &after);
	sbmon_free(mon);
	/* One is this thread's own. */
	return (double)(after.ru_nvcsw - before.ru_nvcsw - 1) / IDLE_SECONDS;
}

static double deliver(const char *file)
{
	uint64_t began = now_ns();
	struct sbmon *mon = start(file, EVERYTHING, count);

	check(sbmon_wait(mon));
	sbmon_free(mon);
	return (double)events * 1e3 / (double)(now_ns() - began);
}

/* The median microseconds of a statement. */
#define TIME_CALLS(statement)                                   \
	({                                                      \
		for (int call = 0; call < CALLS; call++) {      \
			delays[call] = now_ns();                \
			statement;                              \
			delays[call] = now_ns() - delays[call]; \
		}                                               \
		percentile(delays, CALLS, 50) / 1e3;            \
	})

static double flush(void)
{
	struct sbmon *mon = start(NULL, EVERYTHING, count);

	return TIME_CALLS(check(sbmon_flush(mon)));
}

static double subscribe(void)
{
	struct sbmon *mon = start(NULL, EVERYTHING, count);

	return TIME_CALLS(
		check(sbmon_unsubscribe(mon, sbmon_subscribe(mon, SBMON_FORK, count, NULL))));
}

static double tick(const char *cgroups)
{
	struct sbmon_count_opts opts = { .size = sizeof(opts),
					 .events = "cpu-clock",
					 .rows = SBMON_ROW_CGROUP,
					 .cgroups = cgroups };
	struct sbmon *mon;

	check(sbmon_new(&mon, NULL));
	check(sbmon_count(mon, &opts));
	check(sbmon_subscribe(mon, SBMON_COUNTS, count, NULL));
	check(sbmon_start(mon));
	return TIME_CALLS(check(sbmon_tick(mon)));
}

static void look_up(struct sbmon *mon, pid_t pid)
{
	for (int i = 0; i < LOOK_UPS; i++)
		check(sbmon_find_task(mon, pid) ? 0 : -1);
}

static double find(void)
{
	struct sbmon *mon = start(NULL, EVERYTHING, count);

	check(sbmon_stop(mon));
	return TIME_CALLS(look_up(mon, getpid())) / LOOK_UPS;
}

static void read_files(char **paths)
{
	char text[4096];

	for (; *paths; paths++) {
		int fd = open(*paths, O_RDONLY);

		check((int)read(fd, text, sizeof(text)));
		close(fd);
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	double figure = -1;

	if (!strcmp(mode, "latency"))
		figure = latency();
	else if (!strcmp(mode, "stop"))
		figure = stop();
	else if (!strcmp(mode, "idle"))
		figure = idle();
	else if (!strcmp(mode, "flush"))
		figure = flush();
	else if (!strcmp(mode, "subscribe"))
		figure = subscribe();
	else if (!strcmp(mode, "tick") && argc > 2)
		figure = tick(argv[2]);
	else if (!strcmp(mode, "find"))
		figure = find();
	else if (!strcmp(mode, "read"))
		figure = TIME_CALLS(read_files(argv + 2));
	else if (!strcmp(mode, "deliver") && argc > 2)
		figure = deliver(argv[2]);
	printf("%.3f\n", figure);
	return figure < 0;
}
