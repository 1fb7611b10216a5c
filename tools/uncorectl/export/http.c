// SPDX-License-Identifier: GPL-2.0-only
#include <gio/gio.h>
#include <glib-unix.h>
#include <microhttpd.h>

#include "http.h"

#if MHD_VERSION < 0x00097002
#define http_result	int
#else
#define http_result	enum MHD_Result
#endif

#define MAX_CLIENTS	64
#define REQUEST_BYTES	(32 << 10)
#define IDLE_SECONDS	120
#define METRICS_TYPE	"text/plain; version=0.0.4; charset=utf-8"
#define PLAIN_TYPE	"text/plain; charset=utf-8"

struct http_server {
	struct MHD_Daemon *daemon;
	const char *(*page)(void *context);
	void *context;
	char *address;
	GQueue clients;		/* the one that was served longest ago comes first */
	guint watch, timer;
};

/*
 * A client that sends or reads a byte now and then never times out. So a new client
 * always gets in, at the cost of the one that has gone longest without a whole request.
 */
static void track_client(void *context, struct MHD_Connection *client, void **unused,
			 enum MHD_ConnectionNotificationCode event)
{
	struct http_server *server = context;

	(void)unused;
	if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
		g_queue_remove(&server->clients, client);
		return;
	}
	g_queue_push_tail(&server->clients, client);
	if (server->clients.length > MAX_CLIENTS)
		shutdown(MHD_get_connection_info(g_queue_pop_head(&server->clients),
						 MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
			 SHUT_RDWR);
}

static http_result reply(struct MHD_Connection *client, unsigned int status, const char *type,
			 const char *text)
{
	struct MHD_Response *response =
		MHD_create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_MUST_COPY);
	http_result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(client, status, response);
	MHD_destroy_response(response);
	return result;
}

/* The library calls this after the headers, for each piece of a body, and at the end. */
static http_result answer(void *context, struct MHD_Connection *client, const char *path,
			  const char *method, const char *version, const char *body,
			  size_t *body_size, void **request)
{
	struct http_server *server = context;

	(void)version;
	(void)body;
	if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
		return reply(client, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TYPE, "Use GET.\n");
	/* An answer before the end of the request would close the connection. */
	if (!*request) {
		*request = server;
		return MHD_YES;
	}
	if (*body_size)
		return MHD_NO;
	if (g_queue_remove(&server->clients, client))
		g_queue_push_tail(&server->clients, client);
	if (strcmp(path, "/metrics"))
		return reply(client, MHD_HTTP_NOT_FOUND, PLAIN_TYPE, "The only page is /metrics.\n");
	return reply(client, MHD_HTTP_OK, METRICS_TYPE, server->page(server->context));
}

static gboolean on_timer(void *context);

/* The library says when it must run again, even if no socket becomes ready. */
static void run(struct http_server *server)
{
	MHD_UNSIGNED_LONG_LONG milliseconds;

	if (server->timer)
		g_source_remove(server->timer);
	MHD_run(server->daemon);
	server->timer = MHD_get_timeout(server->daemon, &milliseconds) == MHD_YES ?
			g_timeout_add(milliseconds, on_timer, server) : 0;
}

static gboolean on_timer(void *server)
{
	run(server);
	return G_SOURCE_REMOVE;
}

static gboolean on_ready(int descriptor, GIOCondition condition, void *server)
{
	(void)descriptor;
	(void)condition;
	run(server);
	return G_SOURCE_CONTINUE;
}

/* Names are not looked up: the address that is served should not depend on a name server. */
static GSocketAddress *parse_address(const char *text)
{
	g_autofree char *copy = g_strdup(text);
	char *host = copy, *colon = strrchr(copy, ':');
	g_autoptr(GInetAddress) address = NULL;
	guint64 port;

	if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL)) {
		*colon = '\0';
		if (*host == '[' && colon[-1] == ']') {
			colon[-1] = '\0';
			address = g_inet_address_new_from_string(host + 1);
		} else if (!g_ascii_strcasecmp(host, "localhost")) {
			address = g_inet_address_new_loopback(G_SOCKET_FAMILY_IPV4);
		} else if (!strchr(host, ':')) {
			address = g_inet_address_new_from_string(host);
		}
	}
	if (!address)
		errx(EXIT_USAGE, "--listen %s: expected an IP address and a port, such as %s", text,
		     HTTP_DEFAULT_ADDRESS ", [::1]:9737, or 0.0.0.0:9737 for all interfaces");
	return g_inet_socket_address_new(address, port);
}

/* Returns a listening socket. */
static int listen_on(struct http_server *server, const char *text)
{
	g_autoptr(GSocketAddress) wanted = parse_address(text);
	g_autoptr(GSocketAddress) bound = NULL;
	g_autoptr(GSocket) socket = NULL;
	GError *error = NULL;

	socket = g_socket_new(g_socket_address_get_family(wanted), G_SOCKET_TYPE_STREAM,
			      G_SOCKET_PROTOCOL_TCP, &error);
	if (socket)
		g_socket_set_listen_backlog(socket, SOMAXCONN);
	if (socket && g_socket_bind(socket, wanted, true, &error) &&
	    g_socket_listen(socket, &error))
		bound = g_socket_get_local_address(socket, &error);
	if (!bound)
		errx(EXIT_FAILURE, "cannot listen on %s: %s", text, error->message);
	server->address = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(bound));
	return fcntl(g_socket_get_fd(socket), F_DUPFD_CLOEXEC, 0);
}

struct http_server *http_start(const char *address, const char *(*page)(void *context),
			       void *context)
{
	struct http_server *server = g_new0(struct http_server, 1);
	int socket = listen_on(server, address);

	server->page = page;
	server->context = context;
	/* The library's own limit leaves room for clients that are being dropped. */
	server->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, answer, server,
					  MHD_OPTION_LISTEN_SOCKET, socket,
					  MHD_OPTION_NOTIFY_CONNECTION, track_client, server,
					  MHD_OPTION_CONNECTION_LIMIT, 2u * MAX_CLIENTS,
					  MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
					  MHD_OPTION_CONNECTION_TIMEOUT, (unsigned int)IDLE_SECONDS,
					  MHD_OPTION_END);
	if (!server->daemon)
		err(EXIT_FAILURE, "cannot serve %s", address);
	server->watch = g_unix_fd_add(MHD_get_daemon_info(server->daemon,
							  MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
				      G_IO_IN, on_ready, server);
	return server;
}

const char *http_address(const struct http_server *server)
{
	return server->address;
}

void http_stop(struct http_server *server)
{
	if (server->timer)
		g_source_remove(server->timer);
	g_source_remove(server->watch);
	MHD_stop_daemon(server->daemon);
	g_free(server->address);
	g_free(server);
}
