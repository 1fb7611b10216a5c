// SPDX-License-Identifier: GPL-2.0-only
#include "lines.h"

void lines_open(struct lines *lines, GInputStream *stream, const char *path)
{
	*lines = (struct lines){
		.stream = g_data_input_stream_new(stream),
		.too_long = g_cancellable_new(),
		.path = path,
	};
	g_data_input_stream_set_newline_type(lines->stream, G_DATA_STREAM_NEWLINE_TYPE_ANY);
	g_buffered_input_stream_set_buffer_size(G_BUFFERED_INPUT_STREAM(lines->stream),
						LINE_LIMIT + strlen("\r\n"));
	/* GIO has no limit of its own: it enlarges the buffer for as long as a line goes on. */
	g_signal_connect_swapped(lines->stream, "notify::buffer-size",
				 G_CALLBACK(g_cancellable_cancel), lines->too_long);
}

void lines_close(struct lines *lines)
{
	g_object_unref(lines->stream);
	g_object_unref(lines->too_long);
	g_free(lines->bytes);
	g_free(lines->text);
}

static void fail(struct lines *lines, const char *problem)
{
	warnx("%s:%lu: %s", lines->path, lines->number, problem);
	lines->failed = true;
}

/* GIO's search for any line end takes longer than all the rest of eval, so memchr() goes first. */
static char *read_line(struct lines *lines, GError **error)
{
	size_t size;
	const char *start = g_buffered_input_stream_peek_buffer((void *)lines->stream, &size);
	const char *end = memchr(start, '\n', size);
	char *line;

	if (!end || memchr(start, '\r', end - start))
		return g_data_input_stream_read_line(lines->stream, &lines->size, lines->too_long,
						     error);
	lines->size = end - start;
	line = g_malloc(lines->size + 1);
	g_input_stream_read((void *)lines->stream, line, lines->size + 1, NULL, error);
	line[lines->size] = '\0';
	return line;
}

bool lines_advance(struct lines *lines)
{
	g_autoptr(GError) error = NULL;

	if (lines->failed)
		return false;
	g_free(lines->bytes);
	lines->bytes = read_line(lines, &error);
	lines->number++;
	if (error)
		fail(lines, g_cancellable_is_cancelled(lines->too_long) ?
			    "the line is longer than 64 KiB" : error->message);
	return lines->bytes;
}

char *lines_decode(struct lines *lines)
{
	g_free(lines->text);
	lines->text = decode_text(lines->bytes, lines->size);
	if (!lines->text)
		fail(lines, NOT_TEXT);
	return lines->text;
}
