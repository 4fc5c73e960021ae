/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TOOLS_SERVE_ADDRESS_H
#define TOOLS_SERVE_ADDRESS_H

#include <netdb.h>
#include <stdbool.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "9841"

struct address {
	char host[NI_MAXHOST]; /* empty for every address of the machine */
	char port[NI_MAXSERV];
};

/* Takes HOST:PORT, [IPV6]:PORT, :PORT, or a host or a port alone. */
bool address_parse(struct address *address, const char *text);

/* Returns a listening socket, and makes @address what it got. Complains and returns -1 if not. */
int address_listen(struct address *address);

/* The text lasts until the next call. */
const char *address_text(const struct address *address);

#endif
