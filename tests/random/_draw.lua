-- SPDX-License-Identifier: GPL-2.0-only
-- Fabrics and settings drawn from math.random, for the scenarios in this folder.
local random = math.random

local function one_of(...)
  return (select(random(select("#", ...)), ...))
end

local function among(list)
  return list[random(#list)]
end

local function sometimes(percent, value)
  if random(100) <= percent then
    return value
  end
end

local function us(lowest, highest)
  return random(lowest * 1000, highest * 1000) .. "ns"
end

-- Only a ring can deadlock with no fault.
local function shape(without_ring)
  local leaves, hosts = random(2, 3), random(1, 3)
  local shapes = {
    { leaves = 1, spines = 0, hosts_per_leaf = random(2, 6) },
    { leaves = leaves, spines = random(1, 3), hosts_per_leaf = hosts },
    { leaves = leaves, spines = random(1, 3), hosts_per_leaf = hosts },
    { leaves = leaves, spines = 2, hosts_per_leaf = hosts, parallel = 2 },
    { pods = 2, leaves = 2, spines = 2, cores = 2, hosts_per_leaf = 1 },
    { leaves = 2, spines = random(1, 2), hosts_per_leaf = 2, rails = 2 },
    { leaves = 4, spines = 2, hosts_per_leaf = 2, dual_tor = true },
    { links = { { "h1", "a" }, { "h2", "b" }, { "h3", "c" }, { "h4", "d" }, { "h5", "e" },
      { "a", "b" }, { "b", "c" }, { "c", "d" }, { "d", "e" }, { "e", "a" } } },
  }
  return shapes[random(#shapes - (without_ring and 1 or 0))]
end

local function ecn()
  local kmin = random(1, 200)
  return { mode = one_of("on", "on", "off", "dynamic"), at = one_of("dequeue", "enqueue"),
    kmin = kmin .. "KB", kmax = kmin + random(0, 400) .. "KB", pmax = random(1, 100) .. "%" }
end

local function routing()
  return { mode = one_of("ecmp", "ecmp", "flowlet", "spray", "adaptive"), gap = us(1, 50), converge = us(1, 200),
    hash = one_of("src_ip,dst_ip", "src_ip,dst_ip,src_port,dst_port,proto", "dst_ip,dst_qp") }
end

local function dcqcn()
  return { ai = random(5, 500) .. "Mbps", timer = us(10, 300), cnp_gap = us(0, 50), cnp_delay = us(0, 5) }
end

local function switch_settings()
  return {
    flow_control = one_of("pfc", "pfc", "pfc", "credit", "none"),
    latency = us(0, 2),
    buffer = { size = random(300, 4000) .. "KB", cell = one_of("1B", "96B", "208B", "256B"),
      alpha = one_of(1 / 16, 1 / 4, 2) },
    pfc = { threshold = one_of("dynamic", random(20, 100) .. "KB"), xon = random(0, 15) .. "KB", response = us(0, 3),
      priorities = one_of("3", "3", "3,4"), quanta = one_of(65535, 65535, 8000) },
    ecn = ecn(),
    routing = routing(),
    watchdog = sometimes(30, { action = one_of("drop", "forward", "alert"),
      detect = us(50, 300), restore = us(50, 300) }),
  }
end

local function nic_settings()
  return { one_of("hpcc", "mlx5", "dcqcn-paper"), cc = one_of("dcqcn", "none"), dcqcn = dcqcn(),
    roce = { recovery = one_of("go-back-n", "go-back-n", "selective"), timeout = us(150, 1000),
      window = sometimes(20, random(8, 200) .. "KB") } }
end

-- The rates, the cables and the MTU; and the time in which a host sends 250 packets, so that every seed costs
-- about the same.
local function medium()
  local gbps, mtu = one_of(10, 25, 100, 400), one_of(256, 1024, 4096, 4096)
  return {
    rate = { host = gbps .. "Gbps", uplink = gbps * one_of(0.5, 1, 1, 4) .. "Gbps" },
    cable = { host = random(1, 30) .. "m", uplink = random(1, 400) .. "m" },
    mtu = mtu .. "B",
  }, quantity(250 * (mtu + 82) .. "B") / (gbps .. "Gbps"), mtu
end

return {
  one_of = one_of, among = among, sometimes = sometimes, us = us, shape = shape, medium = medium, ecn = ecn,
  routing = routing, dcqcn = dcqcn, switch_settings = switch_settings, nic_settings = nic_settings,
}
