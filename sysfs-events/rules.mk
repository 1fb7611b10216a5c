# SPDX-License-Identifier: GPL-2.0-only

GENERATE = build/sysfs-events/generate
DESCRIPTIONS = $(wildcard driver/platforms/*.c driver/ibs/families.c)
GENERATOR_STEPS = $(addprefix sysfs-events/,catalogue.c constraints.c corrections.c encode.c \
	event_file.c output.c override.c user_files.c) $(wildcard tools/lib/*.c)
GENERATOR_HEADERS = $(wildcard sysfs-events/*.h tools/lib/*.h include/uncore_*.h \
	driver/lib/*.h driver/platforms/*.h driver/ibs/*.h)

# The generator finds each platform's description among its own symbols.
$(GENERATE): sysfs-events/generate.c $(GENERATOR_STEPS) $(DESCRIPTIONS) $(GENERATOR_HEADERS)
	@mkdir -p $(@D)
	@pkg-config --exists $(HOST_PACKAGES) || \
		{ echo 'The event generator needs pkg-config, libglib2.0-dev and libjansson-dev.' >&2; exit 1; }
	@echo '  HOSTCC  $@'
	@$(CC) $(HOST_CFLAGS) -O1 -rdynamic -o $@ $(filter %.c,$^) $(HOST_LIBS) -ldl

build/sysfs-events/import: $(addprefix sysfs-events/,import.c corrections.c event_file.c) \
		$(wildcard tools/lib/*.c) $(GENERATOR_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) -o $@ $(filter %.c,$^) $(HOST_LIBS) -lpfm

# The shell reads these from its environment, so that any path stays one word.
build/sysfs-events/inputs generated/uncore_catalogues.c: export USER_EVENTS = $(EVENTS)
build/sysfs-events/inputs generated/uncore_catalogues.c: export USER_PLATFORM = $(PLATFORM)

# Changes when a file comes, goes or changes, whatever its date.
build/sysfs-events/inputs: FORCE
	@mkdir -p $(@D)
	@inputs=$$(echo "$$USER_EVENTS $$USER_PLATFORM"; \
		find -L sysfs-events/catalogue* sysfs-events/aliases sysfs-events/corrections.json \
			$${USER_EVENTS:+"$$USER_EVENTS"} -maxdepth 6 -name .git -prune \
			-o -type f -exec cksum {} + 2>&1 | LC_ALL=C sort); \
		[ "$$inputs" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$inputs" >$@

generated/uncore_catalogues.c: $(GENERATE) build/sysfs-events/inputs
	@mkdir -p $(@D)
	@echo '  GEN     $@'
	@$(GENERATE) --events="$$USER_EVENTS" --platform="$$USER_PLATFORM" --output $@ \
		sysfs-events/catalogue

generated/ibs_catalogues.c: $(GENERATE) build/sysfs-events/inputs
	@mkdir -p $(@D)
	@echo '  GEN     $@'
	@$(GENERATE) --prefix ibs --output $@ sysfs-events/catalogue-ibs

build/selftests/catalogue: selftests/host/catalogue.c generated/uncore_catalogues.c
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) -o $@ $^ $(wildcard driver/platforms/*.c) $(HOST_LIBS)

build/selftests/generator-fuzz: $(GENERATOR_STEPS) $(DESCRIPTIONS) $(GENERATOR_HEADERS)

.PHONY: import-events FORCE

import-events:
	@sysfs-events/import-events

host-programs: $(GENERATE) build/selftests/catalogue
