#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The generator on users' files: good, oddly saved and bad, and through make.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
cd "$work" || exit

# Three small platforms keep each run short.
mkdir -p sysfs-events/catalogue
cp -r "$TOP"/sysfs-events/{*.[ch],rules.mk,corrections.json,aliases} sysfs-events/
cp -r "$TOP"/sysfs-events/catalogue/{snbep,grr,wsm} sysfs-events/catalogue/

generate() {
	"$TOP/build/sysfs-events/generate" "$@" sysfs-events/catalogue
}

# write PLATFORM TEXT: the only file of EVENTS.
write() {
	rm -rf events
	mkdir -p "events/$1"
	printf '%s\n' "$2" >"events/$1/mine.json"
}

# row NAME [OPTION]...: its platform, unit, terms, counters, listing and scale.
row() {
	generate --list --events events "${@:2}" 2>/dev/null |
		awk -v name="$1" '$3 == name { print $1, $2, $4, $5, $6, $7, $8 }'
}

# gives TITLE PLATFORM KEYS EXPECTED
gives() {
	write "$2" "[{\"EventName\": \"MINE\", $3}]"
	check_equal "$1" "$2 $4" "$(row mine | sed 's/ published - -$//')"
}

# fails TITLE REGEX [OPTION]...: with that message, and the old output stays.
fails() {
	local message status
	mkdir -p out
	echo old >out/tables.c
	message=$(generate --output out/tables.c --events events "${@:3}" 2>&1)
	status=$?
	check_match "refused: $1" "^1 old tables.c .*$2" \
		"$status $(<out/tables.c) $(ls out) ${message//$'\n'/ }"
}

# refuses TITLE PLATFORM KEYS CAUSE
refuses() {
	write "$2" "[{\"EventName\": \"MINE\", $3}]"
	fails "$1" "events/$2/mine.json: MINE: .*$4"
}

imc='"Unit": "iMC", "EventCode": "0x70"'
tor='"Unit": "CBO", "EventCode": "0x35", "UMask": "0x1"'

gives "a plain event" grr "$imc, \"UMask\": \"0x3\"" "imc event=0x70,umask=0x3 0xf"
gives "perf's long umask" grr '"Unit": "CHA", "EventCode": "0x35", "UMask": "0x10c0008101"' \
	"cha event=0x35,umask=0x10c0008101 0xf"
gives "Intel's long umask" grr \
	'"Unit": "CHA", "EventCode": "0x35", "UMask": "0x01", "UMaskExt": "0x10C00081", "Filter": "na"' \
	"cha event=0x35,umask=0x10c0008101 0xf"
gives "port masks beat the long umask that repeats them" grr \
	'"Unit": "IIO", "EventCode": "0xc2", "UMask": "0x04", "UMaskExt": "0x00070ff0", "PortMask": "0x1", "FCMask": "0x07"' \
	"iio event=0xc2,umask=0x4,ch_mask=0x1,fc_mask=0x7 0xf"
gives "the extra select bit" snbep '"Unit": "QPI LL", "EventCode": "0x2", "ExtSel": "1"' \
	"qpi event=0x102 0xf"
gives "the PCU's umask" snbep '"Unit": "PCU", "EventCode": "0x80", "UMask": "0xc0"' \
	"pcu event=0x80,occ_sel=0x3 0xf"
gives "threshold, edge and invert" grr "$imc, \"CounterMask\": 2, \"EdgeDetect\": true, \"Invert\": \"1\"" \
	"imc event=0x70,edge=0x1,inv=0x1,thresh=0x2 0xf"
gives "an event of one box" grr '"Unit": "imc_1", "EventCode": "0x70"' "imc event=0x70,nth_box=0x2 0xf"
gives "a filter" snbep "$tor, \"Filter\": \"filter_opc = 386\"" \
	"cbox event=0x35,umask=0x1,filter_opc=0x182 0x3"
gives "a filter that the user must give" snbep "$tor, \"Filter\": \"CBoFilter[31:23]\"" \
	"cbox event=0x35,umask=0x1,filter_opc=? 0x3"
gives "no default for a filter" snbep '"Unit": "CBOX", "EventCode": "0x34", "UMask": "0x3"' \
	"cbox event=0x34,umask=0x3 0x3"
gives "the fixed counter" snbep '"Unit": "UBOX", "EventCode": "0x0", "UMask": "0x1", "Counter": "FIXED"' \
	"ubox event=0xff 0x80000000"
gives "a free-running counter" grr '"Unit": "iio_free_running", "EventCode": "0xff", "UMask": "0x21"' \
	"iio_free_running event=0xff,umask=0x21 0x4"
gives "described constraints narrow Counter" grr '"Unit": "CHA", "EventCode": "0x11", "Counter": "0,1"' \
	"cha event=0x11 0x1"
gives "scale and unit" grr "$imc, \"ScaleUnit\": \"6.1e-5 MiB\", \"Listing\": \"portable\"" \
	"imc event=0x70 0xf portable 6.1e-5 MiB"
gives "an alias adds to its event's terms" grr '"AliasOf": "dram_read", "Filter": "thresh=1"' \
	"imc event=0x5,umask=0xcf,thresh=0x1,event2=0x6 0xf published 6.103515625e-5 MiB"
gives "and replaces a field of them" grr '"AliasOf": "unc_m_cas_count_sch0.rd", "Filter": "umask=0x10"' \
	"imc event=0x5,umask=0x10 0xf"
gives "keys of a later schema that hold no bits" grr "$imc, \"Owner\": \"us\", \"Equal\": \"0\"" \
	"imc event=0x70 0xf"

write grr "[{\"EventName\": \"A\", $imc, \"UMask\": 1, \"Counter\": \"0\"},
	{\"EventName\": \"B\", $imc, \"UMask\": 2, \"Counter\": \"0,1,2,3\"}]"
generate --events events --output tables.c 2>/dev/null
check_equal "umasks that disagree get exact rows, then a safe one" \
	"{0xffffff0000ffffULL,0x270ULL,0xf},{0xffULL,0x70ULL,0x1}," \
	"$(grep '70ULL' tables.c | tr -d ' \t\n')"

write grr '[{"EventName": "UNC_M_CAS_COUNT_SCH0.RD", "Unit": "IMC", "EventCode": 5, "UMask": 1}]'
check_equal "an override keeps its listing" "grr imc event=0x5,umask=0x1 0xf common - -" \
	"$(row unc_m_cas_count_sch0.rd)"
check_match "aliases follow an override" "grr imc event=0x5,umask=0x1,event2" "$(row dram_read)"
check_match "the build lists an override" \
	'^grr: replaced unc_m_cas_count_sch0.rd: event=0x5,umask=0xcf.* becomes event=0x5,umask=0x1$' \
	"$(generate --events events 2>&1)"
check_match "and what follows it" '^grr: dram_read follows ' "$(generate --events events 2>&1)"

# overrides TITLE PLATFORM NAME KEYS VERB TERMS
overrides() {
	write "$2" "[{\"EventName\": \"$3\", $4}]"
	check_equal "$5: $1" "$5 $6" \
		"$(generate --events events 2>&1 | sed -n "s/^$2: \([a-z]*\) $3: .*/\1/p") $(
			row "$3" | cut -d' ' -f3)"
}
misses=unc_cha_tor_inserts.ia_miss cha='"Unit": "CHA", "EventCode": "0x35"'
published=event=0x35,umask=0xc001fe01
overrides "no umask" grr $misses "$cha" kept $published
overrides "no extended umask" grr $misses "$cha, \"UMask\": 1, \"UMaskExt\": 0" kept $published
overrides "no low umask" grr $misses "$cha, \"UMaskExt\": \"0xc001fe\"" kept $published
overrides "no event code" grr $misses '"Unit": "CHA", "UMask": "0xc001fe01", "PerPkg": 1' kept $published
overrides "no port mask" grr unc_iio_data_req_of_cpu.mem_read.part0 \
	'"Unit": "IIO", "EventCode": "0x83", "UMask": 4, "FCMask": 7' \
	kept event=0x83,umask=0x4,ch_mask=0x1,fc_mask=0x7
overrides "no select bit" snbep unc_q_txl_flits_g1.drs_data \
	'"Unit": "QPI", "EventCode": 0, "UMask": 8, "ExtSel": 0' kept event=0x100,umask=0x8
check_match "the build says how to insist" '^snbep: kept 1, .*"Replace": true' \
	"$(generate --events events 2>&1)"
overrides "no select bit, on request" snbep unc_q_txl_flits_g1.drs_data \
	'"Unit": "QPI", "EventCode": 0, "UMask": 8, "Replace": true' replaced event=0x0,umask=0x8
overrides "no umask, on request" grr $misses "$cha, \"Replace\": true" replaced event=0x35
overrides "another umask" grr $misses "$cha, \"UMask\": \"0xc001ff01\"" replaced event=0x35,umask=0xc001ff01
overrides "another event code" grr $misses '"Unit": "CHA", "EventCode": "0x70"' replaced event=0x70
overrides "a scale" grr $misses "$cha, \"UMask\": \"0xc001fe01\", \"ScaleUnit\": \"64B\"" replaced $published
refuses "a Replace that is no truth value" grr "$imc, \"Replace\": \"no\"" "Replace must be true or false"

# on_box_pmus COUNT: how many names are on every box PMU, given that many of the user's own.
on_box_pmus() {
	write grr "[$(seq -s, -f "{\"EventName\": \"E%g\", $imc}" "$1")]"
	generate --events events --output tables.c 2>/dev/null && grep -c ', 1, 0 },$' tables.c
}
check_equal "up to 32 own names of a type are on its box PMUs" 32 $(($(on_box_pmus 32) - $(on_box_pmus 33)))

write snbep '[{"EventName": "UNC_C_TOR_OCCUPANCY.ALL", "Unit": "CBO", "EventCode": "0x36", "UMask": 8}]'
sed -i '/TOR_OCCUPANCY.ALL"/s/"Counter": "0"/"Counter": "0,1"/' sysfs-events/catalogue/snbep/events.json
check_match "an override that names no counters keeps its own" " 0x3 " "$(row unc_c_tor_occupancy.all)"
cp "$TOP/sysfs-events/catalogue/snbep/events.json" sysfs-events/catalogue/snbep
write snbep '[{"EventName": "UNC_Q_TxL_FLITS_G1.SNP", "Unit": "QPI", "UMask": "0x1", "PerPkg": "1"}]'
check_match "a known fault of perf's files is corrected" "event=0x100," "$(row unc_q_txl_flits_g1.snp)"
check_match "and that is reported" "snbep: corrected 1" "$(generate --events events 2>&1)"
write snbep '[{"EventName": "MINE", "Unit": "IRP", "EventCode": "0x1"}]'
check_match "an unreachable event is reported" "snbep: left out 1" "$(generate --events events 2>&1)"

event="{\"EventName\": \"MINE\", $imc, \"UMask\": \"0xA\", \"Counter\": \"0,1\"}"
expected="grr imc event=0x70,umask=0xa 0x3 published - -"
same() {
	write grr "$2"
	check_equal "read alike: $1" "$expected" "$(row mine)"
}
same "Intel's wrapper" "{\"Header\": {\"Version\": \"1\"}, \"Events\": [$event]}"
same "a lone event" "$event"
same "BOM, CRLF and empty lines" $'\xef\xbb\xbf\r\n[\r\n\r\n'"$event"$'\r\n]\r'
same "lower case" "[${event,,}]"
same "upper case" "[${event^^}]"
same "numbers, spaces and semicolons" \
	'[{"EventName": " MINE ", "Unit": "uncore_imc", "EventCode": 112, "UMask": " 010", "Counter": "0; 1", "Filter": null}]'
same "the same event twice" "[$event, $event]"
same "core events and metrics" "[$event,
	{\"EventName\": \"OCR.ANY\", \"EventCode\": \"0xB7, 0xBB\", \"MSRIndex\": \"0x1a6\"},
	{\"EventName\": \"MINE\", \"Unit\": \"cpu_atom\", \"EventCode\": \"0x1\"},
	{\"MetricName\": \"bandwidth\", \"Unit\": \"iMC\", \"MetricExpr\": \"a / b\"},
	{\"Unit\": \"CHA\", \"CountersNumGeneric\": 4}]"

# placed TITLE PATH [OPTION]...
placed() {
	rm -rf events
	mkdir -p "$(dirname "events/$2")"
	echo "[$event]" >"events/$2"
	check_equal "platform from $1" "$expected" "$(row mine "${@:3}")"
}
placed "Intel's file name" GrandRidge_uncore.JSON
placed "Intel's directory" GRR/events/a.json
placed "perf's directory" grandridge/uncore-memory.json
placed "PLATFORM, whatever the file's name" snbep.json --platform grr
mkdir events/.git
echo broken >events/.git/index.json
check_equal "hidden directories are passed over" "$expected" "$(row mine --platform grr)"
placed "PLATFORM" grrr.json --platform grr
fails "no platform" "events/grrr.json: .*PLATFORM=NAME.* grr snbep wsm"
fails "an unknown platform" "zen: no such platform" --platform zen
check_equal "EVENTS may be one file" "$expected" "$(row mine --platform grr --events events/grrr.json)"
fails "a missing directory" "nowhere: No such file" --events nowhere
write grr '[{"MetricName": "only"}]'
fails "no uncore event at all" "events: holds no uncore event"

refuses "an unknown unit" grr '"Unit": "QPI", "EventCode": 1' 'unknown unit "QPI"; Grand Ridge has: cha'
refuses "no event code" grr '"Unit": "CHA", "UMask": 1' "no EventCode"
refuses "a wide code" grr '"Unit": "CHA", "EventCode": "0x100"' "EventCode 0x100 is too wide"
refuses "a wide umask" snbep "$imc, \"UMask\": \"0x101\"" "UMask 0x101 is too wide"
refuses "a wide long umask" grr "$imc, \"UMaskExt\": \"0x1000000\"" "UMaskExt 0x1000000 is too wide"
refuses "a long umask past 64 bits" grr "$imc, \"UMaskExt\": \"0x100000000\"" "too wide"
refuses "a wide filter" snbep "$tor, \"Filter\": \"filter_opc=0x200\"" "too wide for its field of 9"
refuses "a field that the unit lacks" grr "$imc, \"PortMask\": 1" "PortMask.*no such field"
refuses "a select bit that the unit lacks" grr "$imc, \"ExtSel\": 1" "ExtSel.*no such field"
refuses "an unknown term" grr "$imc, \"Filter\": \"colour=1\"" 'no term "colour"'
refuses "bits outside the formats" snbep "$tor, \"Filter\": \"config1=0x20\"" "0x20 of config1 are in no field"
refuses "an idle filter" snbep "$tor, \"Filter\": \"filter_tid=1\"" "no effect"
for value in '"C0"' '"0x"' -1 '"1,2"' '"0x10000000000000000"'; do
	refuses "the number $value" grr "$imc, \"UMask\": $value" "UMask .* is not a 64-bit number"
done
refuses "a fraction" grr "$imc, \"UMask\": 1.5" "UMask must be a string or a whole number"
refuses "a misspelt key" grr "$imc, \"UMsk\": \"0x1\"" 'unknown key "UMsk"'
refuses "a misspelt key with terms" grr "$imc, \"Filtre\": \"edge=1\"" 'unknown key "Filtre"'
refuses "control characters, which are not shown" grr '"Unit": "a\u001b[2J", "EventCode": 1' 'unit "a \[2J"'
refuses "a key in two spellings" grr "$imc, \"UMask\": 1, \"umask\": 2" "UMask is given twice"
refuses "a counter too many" snbep '"Unit": "R3QPI", "EventCode": 1, "Counter": "0,3"' "counter 3 does not exist"
refuses "no list of counters" grr "$imc, \"Counter\": \"any\"" 'Counter "any"'
refuses "no fixed counter" grr '"Unit": "CHA", "Counter": "FIXED"' "fixed counter does not exist"
refuses "no such free-running counter" grr '"Unit": "iio_free_running", "EventCode": 255, "UMask": "0x28"' \
	"counter 0x28ff does not exist"
refuses "only counters that the description denies" grr '"Unit": "CHA", "EventCode": "0x11", "Counter": 1' "no counter is left"
refuses "counters against the catalogue's" grr '"Unit": "IIO", "EventCode": "0x84", "UMask": 1, "Counter": 3' \
	"shares no counter with unc_iio"
for value in MiB 0MiB -1MiB 1e999MiB inf 0x10B 1,5MiB '1\"B' '1B\n*/'; do
	refuses "the scale $value" grr "$imc, \"ScaleUnit\": \"$value\"" "ScaleUnit"
done
refuses "an alias of nothing" grr '"AliasOf": "nothing"' '"nothing", which grr lacks'
refuses "an unknown listing" grr "$imc, \"Listing\": \"all\"" 'Listing "all"'

for name in 'a/b' .. 'a b' 'a\"b' 'a\\b' 'a\nb' a-b 9lives é a.scale a.unit A.SUM umask period \
	"$(printf 'a%.0s' {1..121})"; do
	write grr "[{\"EventName\": \"$name\", $imc}]"
	fails "the name ${name:0:12}" "mine.json: .*: the name is unfit"
done
write grr "[{\"EventName\": \"Mine\", $imc}, $event]"
fails "two events of one name" "MINE: the name clashes with a different event in events/grr/mine.json"
write grr "[{\"EventName\": \"UNC_CHA_CLOCKTICKS\", $imc}]"
fails "a name of another unit" "mine.json: UNC_CHA_CLOCKTICKS: the name clashes .* unit CHA"
write grr "[{\"EventName\": \"dram_read\", $imc}]"
fails "a box event with a portable name" "mine.json: dram_read: the name clashes"
for name in cas_count_read UNC_M_CLOCKTICKS; do
	write grr "[{\"EventName\": \"$name\", $imc, \"Listing\": \"portable\"}]"
	fails "a portable event called $name" "mine.json: $name: the name clashes"
done

bad_file() {
	write grr "$2"
	fails "$1" "events/grr/mine.json: $3"
}
bad_file "a cut file" $'[\n{"EventName": "MINE",' "line 3, .*not JSON"
bad_file "an empty file" "" "line .*not JSON"
bad_file "a repeated key" '[{"UMask": 1, "UMask": 2}]' "line 1, .*duplicate"
bad_file "deep nesting" "$(printf '[%.0s' {1..3000})" "line 1, .*depth"
bad_file "no list" '{"Events": 1}' "Events must be a list"
bad_file "no object" '[1]' "entry 1 is not an object"
bad_file "no name" "[$event, {$imc}]" "entry 2: has no EventName"
bad_file "no unit" '[{"EventName": "UNC_X", "EventCode": 1}]' "UNC_X: has no Unit"
bad_file "an include" '[{"Include": "mine.json"}]' "only the catalogue may Include"
bad_file "too many events" "[$(seq -f "{\"EventName\": \"E%g\", $imc}," 50000) $event]" \
	"grr would have more than 50000"
truncate -s 65M events/grr/mine.json
fails "a huge file" "mine.json: .*at most 64 MiB"
write grr/a/b/c/d "[$event]"
fails "deep directories" "more than 4 directories deep"
write grr "[$event]"
check_match "a full disk leaves no output" "^1 *$" \
	"$(rm -r out; mkdir out; trap '' XFSZ; ulimit -f 8
	generate --output out/tables.c 2>/dev/null; echo $? "$(ls out)")"

mkfifo out/pipe
check_match "output that is not a file is left alone" "not a regular file.* fifo" \
	"$(generate --output out/pipe 2>&1) $(stat -c %F out/pipe)"

cp -r "$TOP"/{Makefile,modules.mk,include} .
mkdir driver tools
cp -r "$TOP/tools/lib" tools/
cp -r "$TOP"/driver/{lib,platforms} driver/
tables=generated/uncore_catalogues.c
made() {
	env -u MAKEFLAGS -u MAKELEVEL -u EVENTS -u PLATFORM make $tables "$@" >log 2>&1
	echo "status $? ran $(grep -c GEN log) $(grep -o '"mine[a-z]*' $tables)"
}
directory="my 'own' events"
mv events "$directory"
check_equal "make builds the tables" 'status 0 ran 1 ' "$(made)"
check_equal "make EVENTS= adds a directory" 'status 0 ran 1 "mine' "$(made EVENTS="$directory")"
check_equal "and does nothing the next time" 'status 0 ran 0 "mine' "$(made EVENTS="$directory")"
sed -i s/MINE/MINER/ "$directory/grr/mine.json"
touch -d 2001-01-01 "$directory/grr/mine.json"
check_equal "and sees a change with an old date" 'status 0 ran 1 "miner' "$(made EVENTS="$directory")"
mv "$directory/grr/mine.json" "$directory/"
check_equal "and fails on a bad file" 'status 2 ran 1 "miner' "$(made EVENTS="$directory")"
check_equal "and again the next time" 'status 2 ran 1 "miner' "$(made EVENTS="$directory")"
check_equal "make takes PLATFORM=" 'status 0 ran 1 "miner' "$(made EVENTS="$directory" PLATFORM=grr)"
check_equal "make without EVENTS= drops them" 'status 0 ran 1 ' "$(made)"
check_equal "each CPU model has one module alias" "002C 002D 00B6" \
	"$(sed -n 's/^MODULE_ALIAS("cpu:type:x86,ven0000fam0006mod\(....\):feature:\*");$/\1/p' $tables | sort | xargs)"
tap_done
