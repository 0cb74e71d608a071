-- SPDX-License-Identifier: GPL-2.0-only
-- What a scenario or a program asks of the fabric happens.
local function sh(on, cmd)
  local program = exec { on = on, cmd = cmd }
  wait(program, "20s")
  return output(program)
end

-- via is steered towards from every hop that has a choice.
for _, case in ipairs {
  { { dual_tor = true, leaves = 4, spines = 2, hosts_per_leaf = 2 }, "spine", 2 },
  { { pods = 2, leaves = 2, spines = 2, cores = 4, striped = true, hosts_per_leaf = 1 }, "core", 4 },
} do
  fabric(case[1])
  for number = 1, case[3] do
    local span = wait(flow { from = "h1", to = "h3", size = "1MiB", qps = 8, via = case[2] .. number })
    expect(counter(case[2] .. number, "rx_prio3_bytes", span), ">", "1MiB" / quantity "1B")
    expect(counter(case[2] .. "*", "rx_prio3_bytes", span), "==", counter(case[2] .. number, "rx_prio3_bytes", span))
  end
end

fabric { leaves = 2, spines = 1, hosts_per_leaf = 2 }
local tcp = flow { from = "h1", to = "h3", transport = "tcp" }
wait "1ms"
expect(goodput(tcp, wait "1ms"), ">", "90Gbps")
local slow = fault.slow { at = "h3", rate = "10Gbps" }
wait "3ms"
expect(goodput(tcp, wait "3ms"), "in", "9.5Gbps..10Gbps")
expect(touched(slow), ">", 0)

-- Under credits a storm lets in what was promised, and no more.
fabric { leaves = 1, spines = 0, hosts_per_leaf = 2, switch = { flow_control = "credit" } }
local storm = fault.storm { at = "h2" }
local held = flow { from = "h1", to = "h2" }
wait "1ms"
expect(delivered(held), "in", "120KiB..128KiB")
expect(pauses_sent() + drops() + deadlocks(), "==", 0)
stop(storm)
expect(goodput(held, wait "1ms"), ">", "95Gbps")

-- Credits come back although the map changes under the traffic, at every port or at one switch.
for _, place in ipairs { "*", "spine1" } do
  fabric { leaves = 2, spines = 1, hosts_per_leaf = 4, nic = { cc = "none" },
    switch = { flow_control = "credit", pfc = { priorities = { 3, 4 } } } }
  local incast = flow { from = "h2..h8", to = "h1", size = "2MB" }
  wait "500us"
  set(place, { dscp = { [26] = 4 } })
  wait(incast, "5ms")
  expect(drops() + deadlocks(), "==", 0)
end

for _, narrow in ipairs { { "spine1", "leaf2" }, { "leaf2", "spine1" }, { "h1", "leaf1" } } do
  fabric { leaves = 2, spines = 1, hosts_per_leaf = 1 }
  sh(narrow[1], ("ip link set %s mtu 1500"):format(narrow[2]))
  local small = flow { from = "h1", to = "h2", size = "10KB", message = "1KB" }
  wait(small)
  local large = flow { from = "h1", to = "h2", size = "40KiB" }
  wait "1ms"
  expect(delivered { small, large }, "==", "10KB")
  expect(drops(("%s>%s"):format(narrow[1], narrow[2])).mtu, "==", 10)
  expect(drops(), "==", 10)
  stop(large)
end

-- Weights of 3 and 1. Of 256 QPs that hash at random, 64 take the second hop, give or take four times 7.
for _, case in ipairs { { "ecmp", "14%..36%" }, { "spray", "24.9%..25.1%" }, { "flowlet", "20%..30%" } } do
  fabric { leaves = 2, spines = 2, hosts_per_leaf = 1, switch = { routing = { mode = case[1] } },
    nic = { roce = { recovery = "selective" } } }
  sh("leaf1", [[at() { set -- $(getent hosts $1); echo $1; }
    ip route add $(at h2) nexthop via $(at spine1) dev spine1 onlink weight 3 \
      nexthop via $(at spine2) dev spine2 onlink weight 1]])
  local span = wait(flow { from = "h1", to = "h2", size = "16MiB", qps = 256 })
  expect(utilization("leaf1>spine2", span) / (utilization("leaf1>spine*", span) * 2), "in", case[2], { name = case[1] })
end

-- A port that a program shuts is routed round like a cable that fails, and is used again when it is up.
fabric { leaves = 2, spines = 2, hosts_per_leaf = 1, switch = { routing = { converge = "1ms" } } }
sh("leaf2", "ip link set spine1 down; ip link set h2 down; ip link set h2 up")
wait "1ms"
local span = wait(flow { from = "h1", to = "h2", size = "1MB", via = "spine1" }, "1ms")
expect(drops(span) + counter("spine1", "rx_packets", span), "==", 0)
sh("leaf2", "ip link set spine1 up")
span = wait(flow { from = "h2", to = "h1", size = "1MiB", via = "spine1" }, "1ms")
expect(counter("leaf2>spine1", "tx_packets", span), "==", 256)

for _ = 1, 3 do
  local hops = sh("h1", "traceroute -w 1 h2"):gsub("[^\n]*\n", function(line)
    return line:match "^ *%d+ +(%a+)" or ""
  end)
  expect(hops, "==", "leafspineleafh")
end
expect(sh("h1", "ping -c 1 -t 1 h2; true"), "has", "Time to live exceeded")
