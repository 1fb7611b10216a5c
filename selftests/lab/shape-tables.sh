# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2004,SC2034,SC2086,SC2154
#
# The discovery tables of a shape, for shape-machine.sh. Each entry stays as it is, sound
# or not, and a box is built where a sound one points.

SPACES=(msr mmio pci)
IN_MSRS=0 IN_MMIO=1 IN_PCI=2
TABLES_AT=0x2100000000 MOVED_TO=0x2180000000 MIB=0x100000 MAX_MOVED=2048
TABLE_STRIDE=4 MAX_COUNTERS=25

# How a listed box behaves if the template has no such type, or has it in another space.
PLAIN_TYPE='reset_controls=0x100 reset_counters=0x200 freeze=0x1'
PLAIN_BITS=(bits=0xffffffff96ffff bits=0xff96ffff 'bits=0xffffffff96ffff wide=1')

declare -A moved=() controls=() has_global=()

is_uncore_msr() {
	(($1 >= 0x2000 && $1 < 0x4000))
}

# move_mmio ADDRESS: sets "address". One that no device could have stays, for a driver to refuse.
move_mmio() {
	address=$(($1))
	((address >= MIB && address < 1 << 52)) || return
	((address < 0xfec00000 || address >= 1 << 32)) || return 0
	[[ ${moved[$((address / MIB))]-} || ${#moved[@]} -lt $MAX_MOVED ]] ||
		die "the shape's boxes lie in more than $MAX_MOVED MiB"
	: "${moved[$((address / MIB))]=${#moved[@]}}"
	address=$((MOVED_TO + moved[$((address / MIB))] * MIB + address % MIB))
}

# build_header DIE WORD0 WORD1 WORD2: with the global control. The model has one stride.
build_header() {
	local die=$1 first=$(($2)) address=$(($3)) space=$(($2 >> 62 & 3))
	((first == -1 || (first >> 8 & 0xff) < 3)) || first=$((first & ~0xff00 | TABLE_STRIDE << 8))
	# A header behind an MSR may call a control in memory an MSR.
	if { ((space == IN_MMIO)) || [ "$kind" = msr ]; } && move_mmio "$3"; then
		[ "${controls[$address]-}" ] || echo "gate mmio $address freeze=0x1 value=0 die=$die"
		controls[$address]=1
	elif ((space == IN_MSRS)) && is_uncore_msr $address && [ ! "${controls[$die,$address]-}" ]; then
		if [ "${has_global[$die]-}" ]; then
			echo "gate msr $address freeze=0x1 value=0 die=$die"
		else
			echo "global $address freeze=0x1 die=$die"
		fi
		controls[$die,$address]=1 has_global[$die]=1
	fi
	printf 'entry 0 %#x %#x %s\n' $first $address "$4"
}

# listed_type UNIT SPACE: sets "type", and makes sure that it is described for that space.
listed_type() {
	type=${type_of_unit[$1]-type_$1}
	((known_cpu)) || type=type_$1
	type_line[$type]=${template_type[$type]-}
	[[ ${type_line[$type]} != "type $type ${SPACES[$2]} "* ]] || return 0
	# A type that is found by its PCI id is there, wherever the table puts it.
	[[ $2 = "$IN_PCI" || ! ${functions_with[$die,${pci_type_id[$type]-}]-} ]] || return
	type_line[$type]="type $type ${SPACES[$2]} unit=$1 $PLAIN_TYPE ${PLAIN_BITS[$2]}"
}

# Some firmware lists a box in the wrong function, while the one with its id is there too,
# or lists it as a box of another type.
holds_box() {
	local id=${pci_type_id[$type]-} place=${shape_id[$1]-},$(($1 >> 12 & 0xff))
	[ "${type_in_place[$place]-$type}" = "$type" ] || return
	[[ ${shape_id[$1]-} && ! ${claimed[$1]-} ]] && (($1 >> 15 && $1 >> 15 != 31)) &&
		[[ ${shape_id[$1]} = "$id" || ! ${functions_with[$die,$id]-} ]]
}

# build_box DIE WORD0 ADDRESS WORD2
build_box() {
	local die=$1 address=$3 space=$(($2 >> 62 & 3)) index=$(($4 >> 16 & 0xffff)) type base=0
	local counters=$(($2 & 0xff)) control=$(($2 >> 8 & 0xff)) width=$(($2 >> 16 & 0xff))
	local value=$(($2 >> 24 & 0xff)) layout
	((space <= IN_PCI && counters && counters <= MAX_COUNTERS && width && width <= 64)) &&
		listed_type $(($4 & 0xffff)) $space && [ ! "${placed[$type,$index,$die]-}" ] || return 0
	((space != IN_PCI)) || base=$((address & 0xfff)) address=$((address & 0x7ffff000))
	layout=("counters=$counters" "width=$width" "box=$base" "ctl=$((base + control))"
		"ctr=$((base + value))")

	if ((space == IN_PCI)); then
		! holds_box $address || place_pci_box $address "$type" $index "$die" '' "${layout[@]}"
	elif ((space == IN_MMIO)) ||
		{ is_uncore_msr $address && [ ! "${shape_refused[$die,$((address + value))]-}" ]; }; then
		build_own_gate "$type" "$die" $address
		place_box "$type" $index "$die" $address '' "${layout[@]}"
	fi
}

# build_own_gate TYPE DIE ADDRESS: a global control that lies among the registers of such a box.
build_own_gate() {
	local offset options
	read -r offset options <<<"${own_gate[$1]-}"
	[[ $offset && ! ${controls[$(($3 + offset))]-} ]] || return 0
	controls[$(($3 + offset))]=1
	echo "gate mmio $(($3 + offset)) $options die=$2"
}

# build_entry DIE INDEX WORD0 WORD1 WORD2
build_entry() {
	local address=$(($4))
	if (($3 && $4 && ~$3 && ~$4 && ~$5)) && { ((($3 >> 62 & 3) != IN_MMIO)) || move_mmio "$4"; }
	then
		build_box "$1" "$3" $address "$5"
	fi
	printf 'entry %s %s %#x %s\n' "$2" "$3" $address "$5"
}

build_tables() {
	local number kind where msr die at
	for number in "${!shape_tables[@]}"; do
		read -r kind where msr <<<"${shape_tables[number]}"
		if [ "$kind" = pci ]; then
			die=${die_of_function[$where]}
			lab_address "$where" || continue
			add_function "$where" "table=$((TABLES_AT + number * MIB))"
		else
			die=$where
			echo "msr $msr $((TABLES_AT + number * MIB)) die=$die"
			echo "table $((TABLES_AT + number * MIB)) die=$die"
		fi
		printf '%s\n' ungated 'entry 0 0 0 0'
		set -- ${shape_entries[number]}
		while [ $# != 0 ]; do
			if [ "$1" = 0 ]; then
				build_header "$die" "$2" "$3" "$4"
			else
				build_entry "$die" "$1" "$2" "$3" "$4"
			fi
			shift 4
		done
	done
	echo ungated
}
