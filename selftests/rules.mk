# SPDX-License-Identifier: GPL-2.0-only

.PHONY: demo bench

demo:
	@echo 'This boots an emulated server. The first run fetches Debian kernels and builds QEMU.'
	@selftests/lab/run --machine grr --without uncorectl demo.sh
	@selftests/lab/run --machine snbep --without uncorectl demo.sh

bench:
	@echo 'These are counts under emulation, and say nothing of time on hardware.'
	@selftests/lab/run --machine gnr --timeout 1800 --without perf,uncorectl bench.sh large
	@selftests/lab/run --machine snbep --without perf,uncorectl bench.sh small
	@for machine in ivt icx spr; do \
		selftests/lab/run --machine $$machine --without perf,uncorectl bench.sh mixes || exit; \
	done
	@selftests/lab/run --machine gnr --timeout 1800 --perf 6.1,6.12,7.3 --without uncorectl \
		bench.sh startup
	@printf '\nOne sample of an LLC metric on gnr: uncorectl on ours, and perf on in-tree\n'
	@selftests/lab/run --machine gnr uncorectl-bench.sh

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
	driver/lib/discovery.h include/uncore_platform.h
