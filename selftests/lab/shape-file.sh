# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# Reads the shape that uncore-pmu-report writes, alone or inside a report. The file comes
# from a stranger, and bash runs whatever reaches its arithmetic. So no word is used before
# its whole line has matched a pattern here, and the file is never sourced.

SHAPE_VERSION=1 SHAPE_MAX_MIB=4 SHAPE_MAX_LINES=40000 SHAPE_MAX_TABLES=128

# Functions are known by their addresses, as the model has them. Other keys are DIE,NAME.
declare -A shape_id=() shape_class=() shape_node_die=() shape_configs=() shape_unread=()
declare -A shape_msr=() shape_refused=() shape_state=() shape_blind=()
shape_functions=() shape_tables=() shape_entries=() shape_cpu=() shape_topology=()
shape_platform='' shape_guest=0

shape_patterns() {
	local n='(0|[1-9][0-9]{0,3})' hex='0x[0-9a-f]{1,16}' word='0x[0-9a-f]{1,8}'
	local name='[a-z][a-z0-9_]{0,38}' function='[0-9a-f]{4}:[0-9a-f]{2}:[01][0-9a-f]\.[0-7]'
	patterns=(
		[cpu]="[A-Za-z_]{12} $n $n $n"
		[guest]=''
		[platform]=$name
		[topology]="$n $n $n $n"
		[msr]="$n $word $hex"
		[refused]="$n $word"
		[function]="$function [0-9a-f]{4} [0-9a-f]{6} ($n|-)"
		[config]="$function 0x[0-9a-f]{1,2}[048c] $word"
		[table]="$function|$n $word"
		[entry]="$n $hex $hex $hex"
		[box]="$n $name $name"
		[absent]="$n $name $name"
		[blind]="$n $name $hex $hex $hex $hex"
		[unread]="(msrs|config|tables) (lockdown|error)"
	)
}

bad_shape() {
	die "$shape_path${line_number:+, line $line_number}: $*"
}

# Sets "address". The lab has eight segments.
locate_function() {
	((0x${1:0:4} < 8)) || bad_shape "the lab has no PCI segment ${1:0:4}"
	address=$((0x${1:0:4} << 28 | 0x${1:5:2} << 20 | 0x${1:8:2} << 15 | ${1:11:1} << 12))
}

need_function() {
	locate_function "$1"
	[ "${shape_id[$address]-}" ] || bad_shape "no earlier line has the function $1"
}

need_die() {
	[ ${#shape_topology[@]} != 0 ] || bad_shape "the topology must come first"
	(($1 < shape_topology[0] * shape_topology[1])) || bad_shape "the topology has no die $1"
}

take_topology() {
	[ ${#shape_topology[@]} = 0 ] || bad_shape "a second topology"
	(($1 && $2 && $3 && $4)) || bad_shape "a topology has at least one of everything"
	(($1 * $2 <= 16 && $4 <= 8 && $1 * $2 * $4 <= 64)) ||
		bad_shape "the lab has at most 16 dies, 8 nodes on each, and 64 in all"
	shape_topology=("$@")
}

take_function() {
	locate_function "$1"
	[ ! "${shape_id[$address]-}" ] || bad_shape "the function $1 is there twice"
	[ "$4" = - ] || need_die "$4"
	shape_functions+=("$address")
	shape_id[$address]=$((0x$2)) shape_class[$address]=$((0x$3)) shape_node_die[$address]=$4
}

# A table is kept as "pci ADDRESS" or "msr DIE MSR".
take_table() {
	((${#shape_tables[@]} < SHAPE_MAX_TABLES)) || bad_shape "more than $SHAPE_MAX_TABLES tables"
	if [ $# = 1 ]; then
		need_function "$1"
		shape_tables+=("pci $address")
	else
		need_die "$1"
		shape_tables+=("msr $1 $(($2))")
	fi
	shape_entries+=('')
}

take_entry() {
	[ ${#shape_tables[@]} != 0 ] || bad_shape "an entry comes before any table"
	(($1 <= 1024)) || bad_shape "no table has an entry $1"
	shape_entries[-1]+="$* "
}

take_line() {
	local verb=$1 address
	shift
	case $verb in
	msr | refused | box | absent | blind) need_die "$1" ;;&
	cpu) shape_cpu=("$@") ;;
	guest) shape_guest=1 ;;
	platform) shape_platform=$1 ;;
	topology | function | table | entry) "take_$verb" "$@" ;;
	msr) shape_msr[$1,$(($2))]=$3 ;;
	refused) shape_refused[$1,$(($2))]=1 ;;
	config) need_function "$1" && shape_configs[$address]+="$(($2)) $(($3)) " ;;
	box | absent) shape_state[$1,$2]=$3 ;;
	blind) shape_blind[$1,$2]="control=$3 box=$4 fixed=$5 filter=$6" ;;
	unread) shape_unread[$1]=$2 ;;
	esac
}

# Undoes what editors, mail and TAP do to lines. Bytes that could drive a terminal become "?".
plain_lines() {
	sed -E '1s/^\xef\xbb\xbf//; s/\r+$//; s/\r/\n/g' "$1" |
		sed -E 's/\xc2\xa0/ /g; s/[[:blank:]]+/ /g; s/^[#> ]+//; s/ $//; s/[^ -~]/?/g' |
		cut -c-200 | grep -an . || true
}

check_shape_file() {
	[[ -f $1 && -r $1 ]] || bad_shape "not a file that can be read"
	(($(stat -Lc %s "$1") <= SHAPE_MAX_MIB << 20)) ||
		bad_shape "larger than the limit of $SHAPE_MAX_MIB MiB"
	! grep -qaP '\x00' "$1" ||
		bad_shape "a zero byte: the file is binary, or UTF-16 that must be saved as UTF-8"
}

# read_shape FILE
read_shape() {
	local -x LC_ALL=C
	local -A patterns
	local shape_path=$1 line_number='' line verb pattern words lines
	check_shape_file "$1"
	shape_patterns
	mapfile -t lines < <(plain_lines "$1" | sed -n '/^[0-9]*:uncore-pmu-shape /,/^[0-9]*:end$/p')
	[ ${#lines[@]} != 0 ] || bad_shape "no shape is in it: uncore-pmu-report writes one"
	((${#lines[@]} <= SHAPE_MAX_LINES)) || bad_shape "more than $SHAPE_MAX_LINES lines"
	[ "${lines[0]#* }" = $SHAPE_VERSION ] ||
		bad_shape "its shape has version '${lines[0]#* }', and this lab knows $SHAPE_VERSION"
	[ "${lines[-1]#*:}" = end ] || bad_shape "its shape is cut short"

	for line in "${lines[@]:1:${#lines[@]}-2}"; do
		line_number=${line%%:*} line=${line#*:} verb=${line%% *}
		[ "$line" != end ] || bad_shape "a second shape follows: keep one in each file"
		[[ $verb =~ ^[a-z]+$ && ${patterns[$verb]+known} ]] ||
			bad_shape "'$line' is no line of a shape"
		pattern=${patterns[$verb]}
		[[ $line =~ ^$verb${pattern:+ ($pattern)}$ ]] ||
			bad_shape "'$line' is not a valid '$verb' line"
		# The patterns let no wildcard through.
		# shellcheck disable=SC2206
		words=($line)
		take_line "${words[@]}"
	done
	line_number=
	[[ ${#shape_cpu[@]} != 0 && ${#shape_topology[@]} != 0 ]] ||
		bad_shape "its shape lacks the CPU or the topology"
	[ "${shape_cpu[0]}" = GenuineIntel ] || bad_shape "only shapes of Intel machines can be booted"
	((shape_cpu[1] >= 6 && shape_cpu[1] <= 270 && shape_cpu[2] && shape_cpu[2] <= 255 &&
		shape_cpu[3] <= 15)) || bad_shape "no CPU has that family, model and stepping"
	case ${shape_unread[tables]-} in
	lockdown) bad_shape "lockdown hid its discovery tables: it takes a report from a boot without it" ;;
	error) bad_shape "its discovery tables could not be read" ;;
	esac
	[ ! "${shape_unread[config]-}" ] || bad_shape "its PCI registers could not be read"
}
