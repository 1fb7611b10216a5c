# SPDX-License-Identifier: GPL-2.0-only
#
# Builds each selftests/guest/*/*.c outside lib/ as a static program, below the current directory.

GUEST := /src/selftests/guest
CFLAGS := -O2 -Wall -D_GNU_SOURCE -MMD -MP -pthread -I$(GUEST)/lib -isystem $(KSELFTEST)
SOURCES := $(patsubst $(GUEST)/%,%,$(wildcard $(GUEST)/*/*.c))
PROGRAMS := $(basename $(filter-out lib/%,$(SOURCES)))
LIBRARY := $(patsubst %.c,%.o,$(filter lib/%,$(SOURCES)))

all: $(PROGRAMS)

$(PROGRAMS): %: %.o $(LIBRARY)
	$(CC) -static -s -pthread -o $@ $^ -lm

$(SOURCES:.c=.o): %.o: $(GUEST)/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

-include $(wildcard $(SOURCES:.c=.d))
