// SPDX-License-Identifier: GPL-2.0-only
/* pfm EVENT COMMAND: counts on CPU 0 while the command runs, as any user of libpfm4 would. */
#include <err.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	unsigned long long count;
	int result, fd;

	if (argc != 3)
		errx(2, "usage: pfm EVENT COMMAND");
	result = pfm_initialize() ?:
		 pfm_get_os_event_encoding(argv[1], PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT,
					   &encoding);
	if (result != PFM_SUCCESS)
		errx(1, "%s: %s", argv[1], pfm_strerror(result));

	fd = perf_event_open(&attr, -1, 0, -1, 0);
	if (fd < 0)
		err(1, "cannot open %s", argv[1]);
	if (system(argv[2]) || read(fd, &count, sizeof(count)) != sizeof(count))
		errx(1, "no count");
	printf("%llu\n", count);
	return 0;
}
