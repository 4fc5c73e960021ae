// SPDX-License-Identifier: GPL-2.0-only
/*
 * A connection carries one request, and has one deadline for all of it. When
 * there are too many, the oldest goes, so stuck clients cannot keep others out.
 */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "command.h"
#include "server.h"

#define MAX_CONNECTIONS 32
#define MAX_REQUEST_SIZE 8192
#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct server;

struct client {
	struct client *prev, *next;
	struct server *server;
	struct evhttp_connection *connection;
	struct event *deadline;
};

struct server {
	const struct server_options *options;
	struct event_base *base;
	struct evhttp *http;
	struct evconnlistener *listener;
	struct event *stop;

	struct event *arrival;
	struct bufferevent *arriving;
	struct client *clients; /* oldest first */
	int nr_clients;
};

static void on_close(struct evhttp_connection *connection, void *context)
{
	struct client *client = context;

	DL_DELETE(client->server->clients, client);
	client->server->nr_clients--;
	event_free(client->deadline);
	free(client);
}

static void on_deadline(evutil_socket_t fd, short what, void *context)
{
	const struct client *client = context;

	evhttp_connection_free(client->connection);
}

static bool admit(struct server *server, struct evhttp_connection *connection)
{
	uint64_t ms = server->options->timeout_ms;
	struct timeval timeout = { (time_t)(ms / 1000), (suseconds_t)(ms % 1000 * 1000) };
	struct client *client = calloc(1, sizeof(*client));

	if (client)
		client->deadline = evtimer_new(server->base, on_deadline, client);
	if (!client || !client->deadline) {
		free(client);
		return false;
	}
	if (server->nr_clients == MAX_CONNECTIONS)
		evhttp_connection_free(server->clients->connection);
	client->server = server;
	client->connection = connection;
	DL_APPEND(server->clients, client);
	server->nr_clients++;
	evhttp_connection_set_closecb(connection, on_close, client);
	return !evtimer_add(client->deadline, &timeout);
}

static void on_arrival(evutil_socket_t fd, short what, void *context)
{
	struct server *server = context;
	void *connection;

	bufferevent_getcb(server->arriving, NULL, NULL, NULL, &connection);
	bufferevent_decref(server->arriving);
	server->arriving = NULL;
	if (connection && !admit(server, connection))
		evhttp_connection_free(connection);
	evconnlistener_enable(server->listener);
}

/*
 * This is all that libevent 2.1 tells of a new connection, which does not exist
 * yet. Once it does, it is the argument of the stream's callbacks.
 */
static struct bufferevent *new_stream(struct event_base *base, void *context)
{
	/* Or evhttp would close the socket while the stream still waits for it. */
	struct bufferevent *stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
	struct server *server = context;

	if (!stream)
		return NULL;
	/* evhttp goes on reading while it answers. */
	bufferevent_setwatermark(stream, EV_READ, 0, 2 * (size_t)MAX_REQUEST_SIZE);
	bufferevent_incref(stream);
	server->arriving = stream;
	evconnlistener_disable(server->listener);
	event_active(server->arrival, EV_TIMEOUT, 0);
	return stream;
}

static void reply(struct evhttp_request *request, int code, const char *type, const char *text)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct evbuffer *body = evhttp_request_get_output_buffer(request);

	evbuffer_add(body, text, strlen(text));
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(body, evbuffer_get_length(body));
	evhttp_add_header(headers, "Content-Type", type);
	evhttp_add_header(headers, "Connection", "close");
	evhttp_send_reply(request, code, NULL, NULL);
}

static void on_metrics(struct evhttp_request *request, void *context)
{
	struct evbuffer *body = evhttp_request_get_output_buffer(request);
	const struct server_options *options = context;

	/* Nobody sees the answer to HEAD, so it must not pass for a series's last scrape. */
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD ||
	    options->scrape(body, options->context)) {
		reply(request, HTTP_OK, METRICS_TYPE, "");
		return;
	}
	evbuffer_drain(body, evbuffer_get_length(body));
	reply(request, HTTP_SERVUNAVAIL, "text/plain", "sbmon cannot take a reading.\n");
}

static void on_other(struct evhttp_request *request, void *context)
{
	const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));

	reply(request, path && !strcmp(path, "/") ? HTTP_OK : HTTP_NOTFOUND, "text/plain",
	      "This is sbmon. Its metrics are at /metrics.\n");
}

static void on_stop(evutil_socket_t fd, short what, void *base)
{
	event_base_loopbreak(base);
}

static bool set_up(struct server *server)
{
	const struct server_options *options = server->options;
	struct evhttp_bound_socket *bound;

	server->base = event_base_new();
	if (!server->base)
		return false;
	server->http = evhttp_new(server->base);
	server->arrival = event_new(server->base, -1, 0, on_arrival, server);
	server->stop = event_new(server->base, options->stop_fd, EV_READ, on_stop, server->base);
	if (!server->http || !server->arrival || !server->stop || event_add(server->stop, NULL) ||
	    evhttp_set_cb(server->http, "/metrics", on_metrics, (void *)options))
		return false;

	evhttp_set_gencb(server->http, on_other, NULL);
	evhttp_set_bevcb(server->http, new_stream, server);
	evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(server->http, MAX_REQUEST_SIZE);
	evhttp_set_max_body_size(server->http, 0);
	bound = evhttp_accept_socket_with_handle(server->http, options->listen_fd);
	server->listener = bound ? evhttp_bound_socket_get_listener(bound) : NULL;
	return bound;
}

static void tear_down(struct server *server)
{
	if (!server->listener)
		close(server->options->listen_fd);
	if (server->arriving)
		bufferevent_decref(server->arriving);
	if (server->http)
		evhttp_free(server->http);
	if (server->arrival)
		event_free(server->arrival);
	if (server->stop)
		event_free(server->stop);
	if (server->base)
		event_base_free(server->base);
}

bool server_run(const struct server_options *options)
{
	struct server server = { .options = options };
	bool worked = set_up(&server) && event_base_dispatch(server.base) >= 0;

	if (!worked)
		complain("cannot run the HTTP server: %m");
	tear_down(&server);
	return worked;
}
