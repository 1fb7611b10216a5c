# SPDX-License-Identifier: GPL-2.0-only

obj-m += ibs_nb.o
ibs_nb-y := $(addprefix driver/ibs/, attributes.o classes.o families.o pmu.o sampler.o)
ibs_nb-y += generated/ibs_catalogues.o
