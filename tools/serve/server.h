/* SPDX-License-Identifier: GPL-2.0-only */
/* An HTTP server with bounds. It runs on the main thread, and the monitor on its own. */
#ifndef TOOLS_SERVE_SERVER_H
#define TOOLS_SERVE_SERVER_H

#include <stdbool.h>
#include <stdint.h>

struct evbuffer;

struct server_options {
	int listen_fd; /* the server closes it */
	int stop_fd;   /* the server returns once this is readable */
	uint64_t timeout_ms;
	/* Appends the metrics to @body. Returns false if there are none to be had. */
	bool (*scrape)(struct evbuffer *body, void *context);
	void *context;
};

/* Complains and returns false on failure. */
bool server_run(const struct server_options *options);

#endif
