#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Fuzzes uncorectl's parsers.
# shellcheck source=selftests/host/fuzzing.sh
. "$(dirname "$0")/fuzzing.sh"

split -l 1 - "$corpus/" <<'END'
min(a[0], -1e9) / source_count(b) if has_event(p@c\,x\=0x1@) & d > = 2 else #num_cores % 3
UNC_C.X:c1:opc=0x182:tid=0x3e:filter1=0x40433:one_unit
[{"MetricName":"a","MetricExpr":"b*scaled(x)","ScaleUnit":"100%"},{"MetricName":"b","MetricExpr":"2"}]
{"Metrics":[{"MetricName":"a","Formula":"a/b","Events":[{"Name":"E:c1","Alias":"a"}],"Constants":[{"Name":"20","Alias":"b"}]}]}
1.5,S0-D1,1,12.25,MiB,uncore_imc_0/x,chip=1,nth_box=2/,1.0%,100,50.00,,
{"interval" : 1.0, "cpu" : "0", "counter-value" : "<not counted>", "unit" : "", "event" : "x [uncore_cha_1]", "event-runtime" : 1, "pcnt-running" : 100.00, "metric-value" : nan}
END
printf 'Formula Name,Formula,Unit\nA%%,(PM_X * 8 * X_Freq) / PM_CYC,"a,\nb"\n' >"$corpus/table"
printf '%s.0,S%s,1,4,,%s,1000000000,100.00,,\n' 1 0 x 1 1 y 1 0 duration_time 2 0 x 2 1 y 3 0 x >"$corpus/log"
printf '%s,,%s,9,100\n' 4 x 9 duration_time 4 x 8 duration_time >"$corpus/runs"
printf 'time,scope,metric,value,unit,status,counted\n1,S0,a,2,,ok,100\n2,S0,a,3,,ok,50\n' >"$corpus/stat"
echo '{"time":1.0,"scope":"S0-ch1","metric":"a","value":2.0,"unit":"","status":"ok","counted":100.0}' >"$corpus/object"
{
	cat <<'END'
uncorectl recording 1
{"platform":"p","interval_ns":1000,"metrics":["a","b"],"events":[{"name":"x","unit":"u"}],"sockets":{"S0":{"dies":1,"cores":2,"cpus":2}}}
{"socket":0,"counts":[{"events":["x","xyz"],"scale":2},{"events":["x/nth_box=1/"],"scale":1,"boxes":1}]}
{"socket":1,"counts":[{"events":["x"],"scale":2}]}

END
	printf '%b\0\0\0\0\0\0' '\350\3' '\7\0' '\1\0' '\351\3' '\2\0' '\1\0' '\0\0' '\0\0' '\347\3' '\5\0' '\377\0'
} >"$corpus/recording"
cp selftests/host/version-1.rec "$corpus/"

fuzz 'inputs cause no crash, leak, hang or number that is not finite'
