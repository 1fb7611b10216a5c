# SPDX-License-Identifier: GPL-2.0-only
#
# Every selftests/guest/*.c as a static program, in the current folder.

GUEST := /src/selftests/guest
CFLAGS := -O2 -Wall -D_GNU_SOURCE -MMD -MP -pthread -I$(GUEST)/lib -isystem $(KSELFTEST)
PROGRAMS := $(patsubst $(GUEST)/%.c,%,$(wildcard $(GUEST)/*.c))
LIBRARY := $(patsubst $(GUEST)/lib/%.c,lib-%.o,$(wildcard $(GUEST)/lib/*.c))

all: $(PROGRAMS)

$(PROGRAMS): %: %.o $(LIBRARY)
	$(CC) -static -s -pthread -o $@ $^ -lm

%.o: $(GUEST)/%.c
	$(CC) $(CFLAGS) -c -o $@ $<

lib-%.o: $(GUEST)/lib/%.c
	$(CC) $(CFLAGS) -c -o $@ $<

-include $(wildcard *.d)
