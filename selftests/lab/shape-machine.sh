# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# Builds a machine from a shape. The lab's own machine of that family is the template: it
# says how each type of box behaves, and where such boxes can be. The shape says which are
# there, and gives the PCI functions, the capability registers and the discovery tables.
# Only addresses in MMIO space change, since the lab has its own windows.

# shellcheck source=selftests/lab/shape-file.sh
. "$LAB/shape-file.sh"
# shellcheck source=selftests/lab/shape-tables.sh
. "$LAB/shape-tables.sh"

# With these a template has every box that a part can have.
LARGEST=(stacks=16 r3qpis=3)
# It lends its types to a CPU that no machine describes.
NEWEST=gnr
# Functions on this die get no NUMA node.
NO_NODE=15
MC_BASE=0xd0 MC_WINDOWS=0xd8

declare -A FAULT_OF=([all_ones]=ones [reads_zero]=zero [no_registers]=gp [ignores_writes]=stuck
	[writes_fault]=stuck)

# What the template says. A type's lines are its "type" line and then its rules.
declare -A type_line=() type_rules=() type_of_unit=() template_id=() template_config=()
declare -A template_type=() type_in_place=() pci_type_id=() template_tables=() own_gate=()
pci_candidates=() has_host=
# What has been built.
declare -A current_type=() placed=() claimed=() die_of_function=() functions_with=()
after_ready=()

# option KEY LINE: sets "value" to the line's last option of that name, or fails.
option() {
	value=
	[[ " $2 " == *" $1="* ]] || return
	value=" $2"
	value=${value##*" $1="} value=${value%% *}
}

template_for_shape() {
	local identity file
	printf -v identity 'model=%#x' "${shape_cpu[2]}"
	((shape_cpu[1] == 6)) || identity="family=${shape_cpu[1]} $identity"
	for file in $(grep -ls "^setting $identity " "$LAB"/machines/*) "$shape_platform"; do
		[ ! -f "$LAB/machines/${file##*/}" ] || { echo "${file##*/}" && return; }
	done
}

# use_type TYPE OPTION...: describes the type anew, unless the last box had the same layout.
use_type() {
	local line="${type_line[$1]} ${*:2}"
	[ "${current_type[$1]-}" != "$line" ] || return 0
	current_type[$1]=$line
	echo "$line"
	[ "${type_line[$1]}" != "${template_type[$1]-}" ] || printf %s "${type_rules[$1]-}"
}

# name_in_shape TYPE INDEX DIE: sets "name", or fails if the owner's driver had no such box.
name_in_shape() {
	for name in "uncore_$1_$2" "uncore_$1" "$1"; do
		[ ! "${shape_state[$3,$name]-}" ] || return 0
	done
	return 1
}

# place_box TYPE INDEX DIE ADDRESS BOX-OPTIONS [TYPE-OPTION...]
place_box() {
	local name target=$1 numbered='' fault=
	placed[$1,$2,$3]=1
	if name_in_shape "$@"; then
		fault=${FAULT_OF[${shape_state[$3,$name]}]-}
		[ "$name" != "uncore_$1_$2" ] || target=$name numbered=numbered=1
		[ ! "${shape_blind[$3,$name]-}" ] ||
			after_ready+=("blind $target die=$3 ${shape_blind[$3,$name]}")
	fi
	use_type "$1" "${@:6}" $numbered
	echo "box $1 $2 $4 $5 ${fault:+fault=$fault }die=$3 listed=0 yields=1"
}

# A box at a fixed address is there unless its first counter's MSR is refused. If the owner's
# driver passed it over, its registers held nothing.
place_fixed_box() {
	local type=$1 index=$2 address=$3 die=$4 options=$5 name value counter
	if option ctr "$options"; then
		counter=${value%%,*}
	else
		option ctr "${type_line[$type]}" || option fixed_ctr "${type_line[$type]}"
		counter=$((address + ${value%%,*}))
	fi
	[ ! "${shape_refused[$die,$counter]-}" ] || return 0
	[ ${#shape_state[@]} = 0 ] || name_in_shape "$type" "$index" "$die" || options+=" fault=zero"
	place_box "$type" "$index" "$die" "$address" "$options"
}

# take_box LINE TYPE INDEX ADDRESS
take_box() {
	local value die space
	option die "$1" && die=$value
	read -r _ _ space _ <<<"${type_line[$2]}"
	if [ "$space" = pci ]; then
		option id "$1"
		pci_type_id[$2]=$((value))
		type_in_place[$((value)),$(($4 >> 12 & 0xff))]=$2
		pci_candidates+=("$2 $3 $die $((value)) $(($4 >> 12 & 0xff)) $(filters_id "$1")")
	elif [[ ${#template_tables[@]} = 0 || ${type_line[$2]} != *" unit="* ]]; then
		place_fixed_box "$2" "$3" "$4" "$die" "${*:5}"
	elif [ "${last_gate[1]-}" = mmio ] && ((last_gate[2] > $4 && last_gate[2] < $4 + 0x1000)); then
		own_gate[$2]="$((last_gate[2] - $4)) ${last_gate[*]:3}"
	fi
}

# The id of the function with a box's filters: 0 for its own, or -1 for none.
filters_id() {
	local value
	option filters "$1" && echo "${template_id[$value]--1}" || echo 0
}

# take_constant LINE MSR VALUE
take_constant() {
	local value key
	option die "$1"
	key=$value,$(($2))
	[ "${shape_refused[$key]-}${template_tables[$(($3))]-}" ] ||
		echo "msr $2 ${shape_msr[$key]-$3} die=$value"
}

# take_host OFFSET VALUE: the host bridge has the shape's id, and a window that was off stays off.
take_host() {
	local offset=$(($1)) value=$2
	has_host=1
	[[ $offset != 0 || ! ${shape_id[0]-} ]] || value=$((shape_id[0] << 16 | 0x8086))
	# shellcheck disable=SC2086
	set -- ${shape_configs[0]-}
	while [ $# != 0 ]; do
		(($1 != offset || offset % 8 || $2 & 1)) || value=0
		shift 2
	done
	echo "host $offset $value"
}

take_type() {
	local value
	type_line[$2]=$1 template_type[$2]=$1
	! option unit "$1" || : "${type_of_unit[$value]=$2}"
}

# follow_template LINE...: prints what holds for the shape too, and remembers the rest.
follow_template() {
	local line value words last_gate=()
	for line; do
		if [[ $line = "table "* ]] || option table "$line"; then
			[ "$value" ] || read -r _ value _ <<<"$line"
			template_tables[$value]=table
			! option control "$line" || template_tables[$value]=control
		fi
	done
	for line; do
		read -ra words <<<"$line"
		case ${words[0]} in
		type) take_type "$line" "${words[1]}" ;;
		limit | register | filter) type_rules[${words[1]}]+=$line$'\n' ;;
		function) template_id[${words[1]}]=$((words[2])) ;;
		config) template_config[${template_id[${words[1]}]},$((words[2]))]+="${words[3]} " ;;
		box) ((!known_cpu)) || take_box "$line" "${words[@]:1}" ;;
		msr) ((!known_cpu)) || take_constant "$line" "${words[@]:1}" ;;
		global) [ ${#template_tables[@]} != 0 ] || echo "$line" ;;
		gate) [ "${template_tables[${words[2]}]-}" ] || { echo "$line" && last_gate=("${words[@]}"); } ;;
		host) take_host "${words[@]:1}" ;;
		die | reserve | vacant | ungated) echo "$line" ;;
		esac
	done
	echo ungated
}

# NUMA tells each function's die, unless firmware leaves a socket out of it. Then the order
# of the buses does.
assign_dies() {
	local address die span=1
	local -A seen=()
	for address in "${shape_functions[@]}"; do
		while ((span <= address >> 20)); do span=$((span * 2)); done
		die=${shape_node_die[$address]}
		[[ $die = - || ! ${shape_configs[$address]-} ]] || seen[$die]=1
	done
	for address in "${shape_functions[@]}"; do
		die=${shape_node_die[$address]}
		if [[ $die = - || (${#seen[@]} != 0 && ${#seen[@]} -lt ${shape_topology[0]}) ]]; then
			die=$(((address >> 20) * all_dies / span))
		fi
		die_of_function[$address]=$die
		functions_with[$die,${shape_id[$address]}]+="$address "
	done
}

# lab_address ADDRESS: sets "at", or fails. The lab's chipset has devices 0 and 31 of bus 0.
lab_address() {
	local device
	at=$1
	(($1 >> 15 != 31)) || return
	(($1 >> 15 == 0)) || return 0
	[[ ${shape_configs[$1]-} && ! $has_host ]] || return
	for ((device = 30; device > 1; device--)); do
		[ "${shape_id[$((device << 15))]-}" ] || break
	done
	at=$(($1 | device << 15))
}

# add_function ADDRESS [OPTION...]
add_function() {
	local at die=${shape_node_die[$1]}
	lab_address "$1" || return 0
	[ "$die" != - ] || die=$((all_dies > NO_NODE ? die_of_function[$1] : NO_NODE))
	echo "function $at ${shape_id[$1]} die=$die ${*:2}"
}

# place_pci_box ADDRESS TYPE INDEX DIE BOX-OPTIONS [TYPE-OPTION...]
place_pci_box() {
	claimed[$1]=1
	place_box "$2" "$3" "$4" "$1" "id=${shape_id[$1]} $5" "${@:6}"
}

# place_by_id exact|loose: a box is in the function that has its id and its place on the bus.
# Failing that, any function with the id will do, if the owner's driver found the box.
place_by_id() {
	local candidate type index die id devfn filters address name options
	for candidate in "${pci_candidates[@]}"; do
		read -r type index die id devfn filters <<<"$candidate"
		for address in ${functions_with[$die,$id]-}; do
			[[ ! ${placed[$type,$index,$die]-}${claimed[$address]-} ]] || continue
			((address >> 15 && address >> 15 != 31)) || continue
			if [ "$1" = exact ]; then
				(((address >> 12 & 0xff) == devfn)) || continue
			elif [ ${#shape_state[@]} != 0 ]; then
				name_in_shape "$type" "$index" "$die" || continue
				[ "${shape_state[$die,$name]}" != hidden ] || continue
			else
				[ "${functions_with[$die,$id]}" = "$address " ] || continue
			fi
			options=${functions_with[$die,$filters]--1}
			((filters)) && options=filters=${options%% *} || options=
			type_line[$type]=${template_type[$type]}
			place_pci_box "$address" "$type" "$index" "$die" "$options"
		done
	done
}

# The template has made-up ids where no source gives one. A box that the owner's driver found
# is then at its place on a bus that has other boxes.
place_beside() {
	local candidate type index die devfn address name
	for candidate in "${pci_candidates[@]}"; do
		read -r type index die _ devfn _ <<<"$candidate"
		name_in_shape "$type" "$index" "$die" || continue
		[[ ${shape_state[$die,$name]} = ok && ! ${placed[$type,$index,$die]-} ]] || continue
		for address in "${!claimed[@]}"; do
			address=$((address >> 20 << 20 | devfn << 12))
			[[ ${die_of_function[$address]-} = "$die" && ! ${claimed[$address]-} ]] || continue
			type_line[$type]=${template_type[$type]}
			place_pci_box $address "$type" "$index" "$die" ''
			break
		done
	done
}

# The template's windows stand for those of the memory controllers. One that is missing,
# or that repeats another, stays so.
lab_window() {
	local -a values
	[[ ${template_config[$id,$((MC_WINDOWS))]-} && $value != 0 && $value != $((0xffffffff)) ]] &&
		((offset >= MC_BASE)) || return 0
	read -ra values <<<"${template_config[$id,$offset]-}"
	((offset == MC_BASE)) || : "${windows[$value]=${values[die]-$value}}"
	((offset == MC_BASE)) && value=${values[die]-$value} || value=${windows[$value]}
}

# The lab's stand-ins for bridges have the header of a plain function, and keep its class.
configure_function() {
	local at id=${shape_id[$1]} die=${die_of_function[$1]} offset value
	local -A windows=()
	lab_address "$1" || return 0
	((shape_class[$1] >> 16 == 6)) || echo "config $at 8 $((shape_class[$1] << 8))"
	# shellcheck disable=SC2086
	set -- ${shape_configs[$1]-}
	while [ $# != 0 ]; do
		offset=$1 value=$2
		shift 2
		lab_window
		((offset < 0x40)) || echo "config $at $offset $value"
	done
}

# load_shape FILE: sets "machine" to the template's name.
load_shape() {
	read_shape "$1"
	machine=$(template_for_shape) known_cpu=1
	[ "$machine" ] || machine=$NEWEST known_cpu=0
}

# describe_shape TEMPLATE-FILE: as describe() does.
describe_shape() {
	local pair lines template address
	settings[sockets]=${shape_topology[0]} settings[dies]=${shape_topology[1]}
	settings[nodes]=${shape_topology[3]} settings[hypervisor]=$shape_guest
	settings[family]=${shape_cpu[1]} settings[model]=${shape_cpu[2]}
	settings[stepping]=${shape_cpu[3]}
	: "${settings[cpus]=$((shape_topology[3] > 2 ? shape_topology[3] : 2))}"
	for pair in "${LARGEST[@]}"; do
		setting "$pair"
	done

	template=$(mktemp)
	describe "$1" >"$template"
	mapfile -t lines <"$template"
	rm "$template"
	# The number of cores matters only to a template that has its own.
	((settings[cores] == settings[cpus])) || settings[cores]=$((
		shape_topology[2] < settings[cpus] ? settings[cpus] :
		shape_topology[2] * all_dies > 224 ? 224 / all_dies : shape_topology[2]))

	((all_dies > NO_NODE)) || echo "die die=$NO_NODE node=-1"
	follow_template "${lines[@]}"
	assign_dies
	for address in "${shape_functions[@]}"; do
		add_function "$address"
	done
	build_tables
	place_by_id exact
	place_by_id loose
	place_beside
	for address in "${shape_functions[@]}"; do
		configure_function "$address"
	done
	printf '%s\n' ready "${after_ready[@]}"
}
