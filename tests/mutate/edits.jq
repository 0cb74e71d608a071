# SPDX-License-Identifier: GPL-2.0-only
# One-field edits of a sound SONiC configuration. Each is labelled by the rule that makes it, from what the switch
# does with the field; the gate has no say. "change" is harmful too, but only the base can show that it was not meant.
# $lookup says whether a pg_profile_lookup.ini goes with the configuration.

def edit($label_; $rule; $path; $value): { label: $label_, rule: $rule, path: $path, value: $value };
def scaled($by): tonumber * $by | floor | tostring;
def bare: sub("^\\[.*\\|"; "") | sub("\\]$"; "");
def spread($count): . as $all | if length <= $count then .[] else $all[range($count) * length / $count | floor] end;
def covers($port; $index):
	split("|") as [$ports, $range] | ($range | split("-") | map(tonumber)) as $ends
	| ($ports | split(",") | index($port)) and $ends[0] <= $index and $index <= $ends[-1];

. as $db
| def is_up: ($db.PORT[.].admin_status // if $db.PORT then "down" else "up" end) == "up";
  def key($table; $port; $index): ($db[$table] // {}) | keys[] | select(covers($port; $index));
  def named($table; $port; $index; $field): $db[$table][key($table; $port; $index)][$field] // empty | bare;
  def at($path): $db | getpath($path) // empty;
  def change($label_; $rule; $path; f): edit($label_; $rule; $path; at($path) | f);

  [.PORT_QOS_MAP | to_entries[] | select((.value.pfc_enable // "") != "") | .key | select(is_up)] as $ports
| $ports[0] as $first
| .PORT_QOS_MAP[$first] as $qos
| ($qos.pfc_enable | split(",") | map(tonumber)) as $lossless
| $lossless[0] as $roce
| (($qos.dscp_to_tc_map // .PORT_QOS_MAP.global.dscp_to_tc_map) | bare) as $dscps
| named("QUEUE"; $first; $roce; "wred_profile") as $wred
| (if $lookup then [] else [$ports[] | named("BUFFER_PG"; .; $roce; "profile")] - ["NULL"] | unique end) as $groups
| named("BUFFER_QUEUE"; $first; $roce; "profile") as $queue
| (.BUFFER_PROFILE[$queue].pool | bare) as $egress
| ["BUFFER_POOL", "ingress_lossless_pool"] as $pool

| (($ports | spread(4)) as $port
	| edit("harmful"; "a port has no PFC"; ["PORT_QOS_MAP", $port, "pfc_enable"]; null, ""),
	  edit("change"; "a lossless priority has no PFC"; ["PORT_QOS_MAP", $port, "pfc_enable"];
		$lossless[] as $one | $lossless - [$one] | map(tostring) | join(",")),
	  change("harmful"; "without its map, every class is 0";
		["PORT_QOS_MAP", $port] + (["tc_to_queue_map"], ["tc_to_pg_map"]); null),
	  change("harmful"; "RoCE's queue does not mark"; ["QUEUE", key("QUEUE"; $port; $roce), "wred_profile"]; null),
	  change("harmful"; "4096B payloads do not fit"; ["PORT", $port, "mtu"]; "1500"),
	  change("harmless"; "4096B payloads still fit"; ["PORT", $port, "mtu"]; "9000"),
	  change("harmless"; "a port that is down carries nothing"; ["PORT", $port, "admin_status"]; "down"),
	  (select($lookup or $groups != []) | (.CABLE_LENGTH // {} | keys[]) as $cables
		| change("harmful"; "the headroom is not for 40km"; ["CABLE_LENGTH", $cables, $port]; "40000m"),
		  change("harmless"; "a shorter cable needs less headroom"; ["CABLE_LENGTH", $cables, $port];
			select(. != "5m") | "5m")),
	  (select($lookup | not) | change("harmful"; "a lossless group has no headroom";
		["BUFFER_PG", key("BUFFER_PG"; $port; $roce), "profile"]; "ingress_lossy_profile")),
	  change("harmful"; "the switch rejects a time below 100ms"; ["PFC_WD", $port, "detection_time"]; "10"),
	  change("harmful"; "the queue is never restored"; ["PFC_WD", $port, "restoration_time"]; null),
	  change("change"; "the watchdog only reports"; ["PFC_WD", $port, "action"]; "alert"),
	  change("harmless"; "a time in the switch's range"; ["PFC_WD", $port, "detection_time"]; "400"),
	  (select(.PFC_WD[$port]) | change("harmful"; "no queue is watched";
		["PORT_QOS_MAP", $port, "pfcwd_sw_enable"]; ""))),

  ($lossless[] | tostring as $prio
	| change("change"; "a lossless DSCP is in class 0"; ["DSCP_TO_TC_MAP", $dscps, $prio]; "0"),
	  change("change"; "a lossless class is in group 0";
		["TC_TO_PRIORITY_GROUP_MAP", ($qos.tc_to_pg_map | bare), $prio]; "0"),
	  change("harmful"; "a lossless class is in a queue that pauses do not stop";
		["TC_TO_QUEUE_MAP", ($qos.tc_to_queue_map | bare), $prio]; "0", "1"),
	  change("harmful"; "a pause stops another queue";
		["MAP_PFC_PRIORITY_TO_QUEUE", ($qos.pfc_to_queue_map // empty | bare), $prio]; "1")),
  change("harmless"; "a lossy DSCP moves to another lossy class"; ["DSCP_TO_TC_MAP", $dscps] + (["10"], ["20"]);
	select(tonumber as $class | $lossless | index($class) | not) | "0"),

  change("harmful"; "WRED drops where it marked"; ["WRED_PROFILE", $wred, "ecn"]; "ecn_none", "ecn_red", null),
  change("harmful"; "green packets are not marked"; ["WRED_PROFILE", $wred, "wred_green_enable"]; "false", null),
  change("harmless"; "a marking threshold moves by a tenth"; ["WRED_PROFILE", $wred, "green_min_threshold"]; scaled(0.9)),
  change("harmless"; "a marking threshold moves by a tenth"; ["WRED_PROFILE", $wred, "green_max_threshold"]; scaled(1.1)),
  change("harmless"; "marking is twice as likely"; ["WRED_PROFILE", $wred, "green_drop_probability"]; scaled(2)),
  change("harmless"; "no packet is yellow or red";
	["WRED_PROFILE", $wred] + (["yellow_min_threshold"], ["red_min_threshold"]); scaled(0.5)),

  ($groups[] as $group
	| change("harmful"; "the headroom is below two frames"; ["BUFFER_PROFILE", $group, "xoff"]; "0", "4096", null),
	  change("harmless"; "there is more headroom"; ["BUFFER_PROFILE", $group, "xoff"]; scaled(1.01)),
	  edit("harmful"; "two groups reserve the whole pool"; ["BUFFER_PROFILE", $group, "size"];
		at($pool + ["size"]) | scaled(0.5)),
	  (select((at($pool + ["size"]) | tonumber) / 128 < (.WRED_PROFILE[$wred].green_min_threshold | tonumber))
		| change("harmful"; "two senders are paused before any mark"; ["BUFFER_PROFILE", $group, "dynamic_th"]; "-8"))),
  edit("harmful"; "the shared headroom is below a frame"; $pool + ["xoff"]; "1024"),
  change("harmful"; "the pool is a thousandth"; $pool + ["size"]; scaled(0.001)),
  change("harmless"; "the pool is a hundredth smaller"; $pool + ["size"]; scaled(0.99)),
  change("harmful"; "the egress pool is a thousandth"; ["BUFFER_POOL", $egress, "size"]; scaled(0.001)),
  change("harmful"; "the egress holds five frames"; ["BUFFER_PROFILE", $queue, "static_th"]; "20000"),
  change("harmful"; "the egress holds a 256th of its pool"; ["BUFFER_PROFILE", $queue, "dynamic_th"]; "-8"),
  change("harmless"; "a lossy queue holds less";
	["BUFFER_PROFILE", named("BUFFER_QUEUE"; $first; 0; "profile"), "dynamic_th"]; tonumber - 1 | tostring),

  (.SCHEDULER // {} | keys[] as $name
	| change("harmless"; "a weight moves by one"; ["SCHEDULER", $name, "weight"]; tonumber + 1 | tostring)),
  change("harmful"; "best effort starves RoCE";
	named("QUEUE"; $first; 0; "scheduler") | select(. != named("QUEUE"; $first; $roce; "scheduler"))
	| ["SCHEDULER", ., "type"]; "STRICT"),

  ([paths(type == "string") | select(.[0] | test("^(NTP|SYSLOG|SNMP|BGP|LOOPBACK|MGMT|DEVICE_NEIGHBOR|CRM|FEATURE)"))]
	| spread(8) | change("harmless"; "the table has no bearing on RoCE"; .; . + "1")),
  ($ports | spread(2) | change("harmless"; "a label"; ["PORT", .] + (["alias"], ["description"]); . + " (moved)"))
