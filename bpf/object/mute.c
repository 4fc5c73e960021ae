// SPDX-License-Identifier: GPL-2.0-only
#include <bpf/libbpf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mute.h"

#define LOG_END "\nprocessed "

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int muters;
static _Atomic libbpf_print_fn_t hosts_logger;

static __thread bool muted;
static __thread char warning[256];

/* The verifier's verdict is the last line of its log before the statistics. */
static void keep_warning(char *text)
{
	char *end = strstr(text, LOG_END), *start = text;

	if (end) {
		*end = '\0';
		start = strrchr(text, '\n');
		start = start ? start + 1 : text;
	}
	if (end || !*warning)
		snprintf(warning, sizeof(warning), "%.*s", (int)strcspn(start, "\n"), start);
}

static int __attribute__((format(printf, 2, 0)))
log_unless_muted(enum libbpf_print_level level, const char *format, va_list arguments)
{
	libbpf_print_fn_t logger = hosts_logger;
	char *text;

	if (!muted)
		return logger ? logger(level, format, arguments) : 0;
	if (level == LIBBPF_WARN && vasprintf(&text, format, arguments) >= 0) {
		keep_warning(text);
		free(text);
	}
	return 0;
}

void mute_libbpf(void)
{
	pthread_mutex_lock(&lock);
	if (!muters++)
		hosts_logger = libbpf_set_print(log_unless_muted);
	pthread_mutex_unlock(&lock);
	muted = true;
	*warning = '\0';
}

void unmute_libbpf(void)
{
	muted = false;
	pthread_mutex_lock(&lock);
	if (!--muters)
		libbpf_set_print(hosts_logger);
	pthread_mutex_unlock(&lock);
}

const char *muted_warning(void)
{
	return warning;
}
