// SPDX-License-Identifier: GPL-2.0-only
/* type-keys TERMINAL KEYS: gives the keys to the program that reads the terminal. */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>

int main(int argc, char **argv)
{
	int terminal;

	if (argc != 3)
		errx(2, "usage: type-keys TERMINAL KEYS");
	terminal = open(argv[1], O_RDWR | O_NOCTTY);
	for (char *key = argv[2]; *key; key++)
		if (ioctl(terminal, TIOCSTI, key))
			err(1, "%s", argv[1]);
	return 0;
}
