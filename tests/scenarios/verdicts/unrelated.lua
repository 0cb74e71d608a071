-- SPDX-License-Identifier: GPL-2.0-only
-- No figure depends on a later set, on a later job, on a job elsewhere, or on another fault.
fabric { leaves = 1, hosts_per_leaf = 5, nic = { cc = "none" }, switch = { pfc = { priorities = { 3, 4 } } } }
flow { from = "h2..h5", to = "h1" }
local past = wait "1ms"
local function of_past()
  return { queue("leaf1>h1", past).max, utilization("leaf1>h1", past), paused("h2>leaf1", past), goodput(past).min,
    counter("leaf1>h1", "tx_packets", past) }
end
local then_ = of_past()
set("*", { roce = { dscp = 34 } })
flow { from = "h1", to = "h2" }
local later = wait "1ms"
for i, figure in ipairs(of_past()) do
  expect(figure, "==", then_[i])
  expect(figure, ">", 0)
end
expect(utilization("h1>leaf1", later), "==", utilization("h1>leaf1#4", later), { name = "RoCE's new priority" })

local function figures(with_bystanders)
  fabric { leaves = 3, spines = 4, hosts_per_leaf = 4, switch = { ecn = { kmin = "10KB", kmax = "100KB" } } }
  if with_bystanders then
    flow { from = "h11", to = "h12", size = "1KB", qps = 3 }
    flow { from = "h9", to = "h10", sizes = "one-size.txt", load = "1%", transport = "tcp", arrivals = "50us" }
  end
  local load = flow { from = "h1", to = "h5", sizes = "one-size.txt", load = "5%", arrivals = "500us" }
  local incast = flow { from = "h2..h4", to = "h5" }
  local tcp = flow { from = "h6", to = "h2", transport = "tcp", qps = 2 }
  wait "1ms"
  return { delivered(load), duration(load).p99, delivered(incast).min, cnps(incast), delivered(tcp),
    counter("spine1", "tx_bytes") }
end
local alone = figures(false)
for i, figure in ipairs(figures(true)) do
  expect(figure, "==", alone[i])
end

-- Of about 24,000 frames, 4% and 1% are lost: 960 and 240, give or take four standard deviations.
fabric { leaves = 1, spines = 0, hosts_per_leaf = 2, nic = { roce = { recovery = "selective" } } }
local often, seldom = fault.loss { at = "h1>leaf1", share = "4%" }, fault.loss { at = "h1>leaf1", share = "1%" }
wait(flow { from = "h1", to = "h2", size = "93MB" })
expect(touched(often) + touched(seldom), "==", drops())
expect(touched(often), "in", "830..1090")
expect(touched(seldom), "in", "175..305")
