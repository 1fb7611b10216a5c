# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The words in which machines/ is written. A machine's file is read once for
# each die, and prints statements for the model. It can use:
#   die, all_dies   this die's number, and how many there are
#   bus, top        the die's first and last PCI bus, with the segment above bit 8
#   low, high       its MMIO ranges below and above 4 GiB

declare -A settings next_index

# setting NAME=VALUE...: defaults, unless --set or an earlier line gave a value.
setting() {
	local pair name
	for pair; do
		name=${pair%%=*}
		: "${settings[$name]=${pair#*=}}"
		declare -g "$name=${settings[$name]}" "known_$name=1"
	done
}

include() {
	# shellcheck source=/dev/null
	. "$LAB/machines/common/$1"
}

# What holds for every die is said once. A later KEY=VALUE overrides an earlier one.
everywhere() { ((die)) || echo "$@"; }
kind() { everywhere type "$@"; }
limit() { everywhere limit "$@"; }
register() { everywhere register "$@"; }
filter() { everywhere filter "$@"; }
reserve() { everywhere reserve "$@"; }

msr() { echo "msr $* die=$die"; }
global() { echo "global $* die=$die"; }
gate() { echo "gate $1 $(($2)) ${*:3} die=$die"; }
ungated() { echo ungated; }

# named_in SETTING NAME: whether one of the setting's patterns matches NAME or NAME@DIE.
named_in() {
	local pattern patterns
	[ "${settings[$1]-}" ] || return
	read -ra patterns <<<"${settings[$1]}"
	for pattern in "${patterns[@]}"; do
		# shellcheck disable=SC2053
		[[ $2 != $pattern && $2@$die != $pattern ]] || return 0
	done
	return 1
}

# box TYPE ADDRESS [OPTION...]: the die's next box of that type.
box() {
	local index=${next_index[$1]:-0} options=("${@:3}")
	next_index[$1]=$((index + 1))
	! named_in lacks "$1_$index" || return 0
	! named_in unlisted "$1_$index" || options+=(listed=0)
	! named_in all_ones "$1_$index" || options+=(fault=ones)
	! named_in nearly_ones "$1_$index" || options+=(fault=nearly-ones)
	! named_in all_zero "$1_$index" || options+=(fault=zero)
	echo "box $1 $index $(($2)) die=$die ${options[*]}"
}

# skip TYPE: leave a gap in the numbering.
skip() {
	next_index[$1]=$((${next_index[$1]:-0} + 1))
}

# boxes TYPE COUNT FIRST STEP: the address follows the box's number.
boxes() {
	local left
	for ((left = $2; left > 0; left--)); do
		box "$1" "$3 + ${next_index[$1]:-0} * $4"
	done
}

# free_box TYPE FIRST:COUNT:STEP...: a box of free-running counters, in rows.
free_box() {
	local row i list=() parts
	for row in "${@:2}"; do
		IFS=: read -ra parts <<<"$row"
		for ((i = 0; i < ${parts[1]:-1}; i++)); do
			list+=($((parts[0] + i * ${parts[2]:-1})))
		done
	done
	printf -v row '%s,' "${list[@]}"
	box "$1" "${list[0]}" "ctr=${row%,}"
}

# locate BUS DEVICE.FUNCTION[:ID]: sets address and id.
locate() {
	local slot=${2%:*}
	address=$((($1) << 20 | ${slot%.*} << 15 | ${slot#*.} << 12)) id=0x${2#*:}
}

# pci BUS DEVICE.FUNCTION:ID [OFFSET=VALUE...]: a function that only tells things.
pci() {
	local address id pair
	! named_in lacks "pci:${2#*:}" || return 0
	locate "$1" "$2"
	echo "function $address $id die=$die"
	for pair in "${@:3}"; do
		echo "config $address ${pair%%=*} $((${pair#*=}))"
	done
}

# pci_boxes TYPE BUS DEVICE.FUNCTION:ID[+DEVICE.FUNCTION:ID]...: after a plus comes
# the function that holds the box's filters, or "none".
pci_boxes() {
	local place address id option
	for place in "${@:3}"; do
		case $place in
		*+none) option=filters=-1 ;;
		*+*)
			pci "$2" "${place#*+}"
			locate "$2" "${place#*+}"
			option=filters=$address
			;;
		*) option= ;;
		esac
		locate "$2" "${place%+*}"
		box "$1" "$address" "id=$id" "$option"
	done
}

# pci_row TYPE COUNT BUS FIRST-DEVICE FUNCTION:ID: one box on each of several devices.
pci_row() {
	local i
	for ((i = 0; i < $2; i++)); do
		pci_boxes "$1" "$3" "$(($4 + i)).$5"
	done
}

# table BUS DEVICE.FUNCTION [ID [OPTION...]]: a discovery table, which lists the boxes that follow.
table() {
	local address id
	locate "$1" "$2"
	echo "function $address ${3:-0x09a7} die=$die" \
		"table=$((0x2100000000 + tables++ * 0x100000))" \
		"config_base=$((${settings[config_base]:-1 << 31})) ${*:4}"
}

# spare_tables: those that list nothing. The first die's GPUs have tables that read all ones.
spare_tables() {
	local i
	setting gpus=0 empty_tables=0
	for ((i = 0; !die && i < settings[gpus]; i++)); do
		table "bus + 4" "$i.1" 0x09a7 blank=1
	done
	for ((i = 0; die == all_dies - 1 && i < settings[empty_tables]; i++)); do
		table "bus + 4" "$i.2" 0x09a7 vacant=8
	done
}

# msr_table MSR CONTROL: a table whose address is in an MSR. Its global control is a gate in MMIO.
msr_table() {
	local address=$((0x2100000000 + tables++ * 0x100000))
	msr "$1" "$address"
	gate mmio "$2" freeze=0x1
	echo "table $address control=$(($2)) die=$die"
}

# ubox_map BUS DEVICE.FUNCTION:ID NODE-OFFSET MAP-OFFSET: node ids are not the
# sockets' numbers, so that a driver must use the map.
ubox_map() {
	local i map=0
	for i in {0..7}; do
		map=$((map | (3 * i + 2) % 8 << 3 * i))
	done
	pci "$1" "$2" "$3=(3 * die + 2) % 8" "$4=$map"
}

# upi_links COUNT BUS FIRST-DEVICE FUNCTION:ID: boxes, and where their links lead.
upi_links() {
	local i
	pci_row upi "$@"
	for ((i = 0; all_dies > 1 && i < $1; i++)); do
		! named_in lacks "upi_$i" || continue
		pci "$2" "$(($3 + i)).$4" 0x120=0x10 \
			"0x94=(die + 1 + i % (all_dies - 1)) % all_dies << 16 | ($1 - 1 - i) << 8"
	done
}

# place_die NUMBER
# shellcheck disable=SC2034
place_die() {
	local span
	die=$1 all_dies=$((${sockets:-1} * ${dies:-1})) next_index=()
	span=$((${settings[buses]:-256} / all_dies))
	if ((${segments:-0})); then
		bus=$((die << 8)) top=$((die << 8 | 0xff))
	else
		bus=$((die * span)) top=$((die * span + span - 1))
	fi
	low=$((0xd0000000 + (die << 24))) high=$((0x2000000000 + (die << 28)))
}

read_machine() {
	# shellcheck source=/dev/null
	. "$1"
	setting sockets=2 dies=1 cpus=2 nodes=1 segments=0 family=6 model=0 stepping=0 \
		hypervisor=0 uncore=1 kernel_words=
	setting buses=256 config_base=0x80000000 lacks= unlisted= all_ones= nearly_ones= all_zero=
	setting cores="${settings[cpus]}" cpu=Nehalem,level=0x1f,+rdrand,+rdtscp
}

# describe FILE: prints the statements, and leaves each setting in a variable.
describe() {
	local name known number tables=0
	place_die 0
	read_machine "$1" >/dev/null
	for name in "${!settings[@]}"; do
		known=known_$name
		[ "${!known-}" ] || die "this machine has no setting '$name'"
	done
	((sockets * dies <= (segments ? 8 : 16))) || die "too many dies"
	((settings[cpus] <= settings[cores])) || die "more CPUs than cores"
	((settings[nodes] <= settings[cpus])) || die "more NUMA nodes than CPUs"

	tables=0
	for ((number = 0; number < sockets * dies; number++)); do
		place_die "$number"
		echo "die die=$die node=$((die * settings[nodes])) cpu=$((die * settings[cpus]))"
		if ((settings[uncore])); then
			read_machine "$1"
		else
			read_machine "$1" | sed -n '/^reserve/p'
		fi
	done
	echo ready
}
