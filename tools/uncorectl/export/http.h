/* SPDX-License-Identifier: GPL-2.0-only */
/* A web server with one page, /metrics. It runs in GLib's main loop. */
#ifndef UNCORECTL_HTTP_H
#define UNCORECTL_HTTP_H

#include "lib/text.h"

#define HTTP_DEFAULT_ADDRESS	"127.0.0.1:9737"

struct http_server;

/* @page is called for each request. Ends the program on failure. */
struct http_server *http_start(const char *address, const char *(*page)(void *context),
			       void *context);
/* ADDRESS:PORT, with the port that the kernel chose if it was given as 0. */
const char *http_address(const struct http_server *server);
void http_stop(struct http_server *server);

#endif
