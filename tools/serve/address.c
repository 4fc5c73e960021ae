// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "address.h"
#include "command.h"

#define BACKLOG 128
#define DIGITS "0123456789"

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, DIGITS)];
}

/* Cuts @text into its two parts, and leaves alone the one that it lacks. */
static bool split(char *text, const char **host, const char **port)
{
	char *colon = strrchr(text, ':'), *bracket = strchr(text, ']');

	if (is_number(text)) {
		*port = text;
		return true;
	}
	*host = text;
	if (*text == '[') {
		if (!bracket || bracket == text + 1 || (bracket[1] && bracket + 1 != colon))
			return false;
		*host = text + 1;
		*port = bracket[1] ? colon + 1 : *port;
		*bracket = '\0';
	} else if (colon && colon == strchr(text, ':')) {
		*colon = '\0';
		*port = colon + 1;
	}
	return true;
}

bool address_parse(struct address *address, const char *text)
{
	const char *host = DEFAULT_HOST, *port = DEFAULT_PORT;
	char copy[sizeof(address->host)];
	size_t length;

	text += strspn(text, " \t");
	length = strcspn(text, " \t");
	if (!length || length >= sizeof(copy) || text[length + strspn(text + length, " \t")])
		return false;
	snprintf(copy, sizeof(copy), "%.*s", (int)length, text);
	if (strchr(copy, '/') || !split(copy, &host, &port) || !is_number(port) ||
	    strtoul(port, NULL, 10) > UINT16_MAX)
		return false;
	snprintf(address->host, sizeof(address->host), "%s", host);
	snprintf(address->port, sizeof(address->port), "%lu", strtoul(port, NULL, 10));
	return true;
}

const char *address_text(const struct address *address)
{
	static char text[sizeof(*address) + sizeof("[]:")];

	snprintf(text, sizeof(text), strchr(address->host, ':') ? "[%s]:%s" : "%s:%s",
		 address->host, address->port);
	return text;
}

/* A name such as "localhost" may have both kinds of address, and all clients can reach IPv4. */
static const struct addrinfo *preferred(const struct addrinfo *list)
{
	for (const struct addrinfo *each = list; each; each = each->ai_next)
		if (each->ai_family == AF_INET)
			return each;
	return list;
}

static const char *remedy(int error)
{
	if (error == EADDRINUSE)
		return "stop what listens there, or choose another port with --listen";
	if (error == EACCES)
		return "choose a port from 1024 on with --listen";
	return "give --listen an address of this machine";
}

static int open_socket(const struct addrinfo *where, struct address *address)
{
	int fd = socket(where->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), on = 1;
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, where->ai_addr, where->ai_addrlen) || listen(fd, BACKLOG) ||
	    getsockname(fd, (struct sockaddr *)&bound, &size)) {
		int error = errno;

		complain("cannot listen on %s: %s: %s", address_text(address), strerror(error),
			 remedy(error));
		if (fd >= 0)
			close(fd);
		return -1;
	}
	getnameinfo((struct sockaddr *)&bound, size, address->host, sizeof(address->host),
		    address->port, sizeof(address->port), NI_NUMERICHOST | NI_NUMERICSERV);
	return fd;
}

int address_listen(struct address *address)
{
	struct addrinfo hints = { .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
				  .ai_socktype = SOCK_STREAM };
	struct addrinfo *list;
	int error =
		getaddrinfo(*address->host ? address->host : NULL, address->port, &hints, &list);
	int fd;

	if (error) {
		complain("cannot listen on %s: %s: %s", address_text(address), gai_strerror(error),
			 remedy(0));
		return -1;
	}
	fd = open_socket(preferred(list), address);
	freeaddrinfo(list);
	return fd;
}
