#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# examples.sh FILE: runs each "$ COMMAND" of the file. The "> LINE"s after one must be
# among its output, in that order. Without any, it must succeed, and count.
# "cat" of a file outside /sys shows an input, so that file is written first.
# shellcheck source=selftests/tap.sh
. tap.sh

MIB=16384	# in cache lines

# device ADDRESS CLASS/NAME BOX MB-IN MB-OUT DIE: the guest has no driver that would name it.
device() {
	mkdir -p "/tmp/$1/$2"
	mount --bind "/tmp/$1" "/sys/bus/pci/devices/$1/"
	flow "$3" 0x7001000000183 $(($4 * 250000)) "$6"
	flow "$3" 0x7001000000483 $(($5 * 250000)) "$6"
}

# The traffic behind the output that the manual shows.
set_up() {
	case $LAB_MACHINE in
	grr)
		flow imc 0xcf05 $((300 * MIB))
		flow imc 0xcf06 $((200 * MIB))
		flow imc 0xf005 $((100 * MIB))
		;;
	skx)
		flow imc 0x0304 $((100 * MIB))
		flow uncore_imc_4 0x0304 $((800 * MIB)) die=1
		flow uncore_imc_1 0x0304 $((50 * MIB)) die=0
		flow cha 0x0150 950000 die=0
		flow cha 0x0250 50000 die=0
		flow cha 0x0150 400000 die=1
		flow cha 0x0250 600000 die=1
		;;
	gnr)
		flow imc 0xcf05 4000000
		flow imc 0xcf06 4000000
		flow imc 0xf005 2000000
		for channel in 4 5 10 11; do
			flow uncore_imc_$channel 0xcf05 100000000 die=1
		done
		flow cha 0xc001fe00000135 3000000 exact
		flow cha 0x150 3000000
		flow cha 0x250 1000000
		flow upi 0xf02 90000000
		device 0000:14:00.0 nvme/nvme0 uncore_iio_3 2400 300 die=0
		device 0000:92:00.0 net/eth0 uncore_iio_2 700 900 die=1
		;;
	snbep)
		flow imc 0x0304 1000000 die=0
		flow imc 0x0304 3000000 die=1
		flow imc 0x0c04 500000
		flow imc 0xff 800000000
		flow cbox 0x0000 2000000000 die=0
		flow cbox 0x0000 3000000000 die=1
		flow ubox 0xff 2000000000 die=0
		flow ubox 0xff 3000000000 die=1
		flow cbox 0x0a35 1500000 exact
		flow qpi 0x0014 1000000000
		flow qpi 0x0200 400000000
		mkdir -p /var/lib/prometheus/node-exporter
		;;
	zen2)
		# One load in four comes from remote DRAM and takes 300 cycles. The others take 100.
		printf 'labctl say ibs %s\n' 'clear 1' "sample 1 0x13 $((300 << 32 | 0x100081))" \
			"sample 1 0x03 $((100 << 32 | 0x100081)) count=3" 'play 1' >workload
		echo 'sleep 1' >>workload
		insmod /lab/modules/ibs_nb.ko
		return
		;;
	esac
	echo 'sleep 1' >workload
	lab-driver ours
	# On this machine, the manual shows what another tool has done.
	[ "$LAB_MACHINE" != hsx ] ||
		perf stat -a -o /dev/null -e dram_read labctl poke uncore_imc_1 ctl0 0 die=1
}

# Times, shares and process ids differ from run to run, and rates by up to 1%.
shows() {
	printf '%s\n' "$output" | EXPECTED=$expected awk '
	function words(line, list) {
		gsub(/[0-9-]+T[0-9:]+/, "TIME", line)
		gsub(/pid=[0-9]+/, "pid", line)
		gsub(/\*|counted [0-9.]+%/, "", line)
		return split(line, list, " ")
	}
	function alike(a, b) {
		return a == b || (a b) ~ /^[0-9.]+$/ && (a - b) * (a - b) <= a * a / 10000
	}
	function matches(line, n, i) {
		n = words(line, want)
		if (n != words($0, got))
			return 0
		for (i = 1; i <= n; i++)
			if (!alike(want[i], got[i]))
				return 0
		return 1
	}
	BEGIN { wanted = split(ENVIRON["EXPECTED"], lines, "\n") - 1 }
	found < wanted && matches(lines[found + 1]) { found++ }
	END { if (found < wanted) { print "missing: " lines[found + 1]; exit 1 } }'
}

works() {
	case $command in
	'cat /sys/'*) ;;
	cat\ *)
		eval "file=${command#cat }"
		# shellcheck disable=SC2154
		mkdir -p "$(dirname "$file")" && printf %s "$expected" >"$file"
		;;
	esac
	case $command in
	'uncorectl top') output=$(top_screen) ;;
	# The limit also ends the commands that would run for ever.
	*) output=$(timeout "$limit" sh -c "$command" 2>&1 </dev/null) ;;
	esac
	status=$?
	echo "$output"
	if [ "$expected" ]; then
		shows
	else
		[ "$status" = 0 ] && ! echo "$output" | grep -Eq ' <not (supported|counted)>'
	fi
}

limit=0
if [ "${LAB_MACHINE-}" ]; then
	# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
	. uncorectl-lib.sh
	limit=20
	check "$LAB_MACHINE: is set up" set_up
	chmod +x workload
fi

command=
while read -r mark text; do
	if [ "$mark" = '>' ]; then
		expected="$expected$text
"
	else
		[ ! "$command" ] || check "${LAB_MACHINE-host}: $command" works
		command=$text expected=
	fi
done <<END
$(cat "$1")
\$
END
tap_done
