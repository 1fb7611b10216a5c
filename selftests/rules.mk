# SPDX-License-Identifier: GPL-2.0-only

.PHONY: demo bench

demo:
	@echo 'This boots an emulated server. The first run fetches Debian kernels and builds QEMU.'
	@selftests/lab/run --machine grr --without uncorectl demo.sh
	@selftests/lab/run --machine snbep --without uncorectl demo.sh

# Every part runs, so that one missed target does not hide the other figures.
bench:
	@echo 'These are counts under emulation, and say nothing of time on hardware.'
	@part() { selftests/lab/run --timeout 1800 --machine "$$@" || status=1; }; status=0; \
	part gnr --without perf,uncorectl bench.sh large; \
	part snbep --without perf,uncorectl bench.sh small; \
	for machine in ivt icx spr gnr; do for jobs in mixes long; do \
		part $$machine --without perf,uncorectl bench.sh $$jobs; done; done; \
	part gnr --perf 6.1,6.12,7.3 --without uncorectl bench.sh startup; \
	for machine in snbep grr; do \
		part $$machine --perf 6.12,7.3 --without uncorectl bench.sh startup; done; \
	printf '\nOne sample of an LLC metric on gnr: uncorectl on ours, and perf on in-tree\n'; \
	part gnr uncorectl-bench.sh; \
	printf '\nOne sample of DRAM traffic on gnr: uncorectl record on ours, and perf on in-tree\n'; \
	part gnr record-bench.sh; \
	printf '\nuncorectl eval on this machine, and mawk\n'; \
	selftests/host/eval-bench.sh || status=1; \
	exit $$status

host-programs: build/selftests/schedule

build/selftests/schedule: selftests/host/schedule.c driver/lib/schedule.c driver/lib/schedule.h
	@mkdir -p $(@D)
	$(CC) $(HOST_CFLAGS) -Idriver/lib -fsanitize=undefined -fno-sanitize-recover -o $@ $(filter %.c,$^)

# Each fuzzer's sources are further prerequisites, which stand beside the code that it tries.
build/selftests/%-fuzz: selftests/host/%-fuzz.c
	@mkdir -p $(@D)
	clang $(HOST_CFLAGS) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-o $@ $(filter %.c %.S,$^) $(HOST_LIBS) -lcsv -ldl -lm

build/selftests/discovery-fuzz: driver/lib/discovery.c driver/platforms/discovered.c \
	driver/platforms/diamond.c \
	driver/lib/discovery.h include/uncore_platform.h
