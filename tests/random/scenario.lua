-- A fabric, its settings, its traffic and its faults, all drawn from the seed. Whatever they are:
-- nothing lossless overruns automatic headroom unless a fault is at work, and once traffic has
-- stopped the buffers drain unless a deadlock is reported. The lab itself accounts for every packet
-- and checks every payload.
local draw = require "_draw"
local random, one_of, among, sometimes, us = math.random, draw.one_of, draw.among, draw.sometimes, draw.us
local ecn, routing, dcqcn = draw.ecn, draw.routing, draw.dcqcn

local medium, phase, mtu = draw.medium()
fabric(draw.shape(), medium, { switch = draw.switch_settings(), nic = draw.nic_settings() })

local hosts, busy = nodes "h*", {}

local function part_of_phase()
  return phase * random(1, 100) / 100
end

local function two_hosts()
  local first = random(#hosts)
  return hosts[first], hosts[(first + random(#hosts - 1) - 1) % #hosts + 1]
end

local function start_flow(from, to)
  local options = { from = from, to = to, after = sometimes(30, part_of_phase()), lasting = sometimes(20, phase),
    size = sometimes(50, random(1, mtu * 300) .. "B"), qps = one_of(1, 1, 2, 4), dscp = sometimes(20, one_of(0, 32)),
    message = one_of(random(mtu // 4, mtu * 8), mtu * 16, mtu * 256) .. "B" }
  if random(10) == 1 then
    options.transport = "tcp"
  else
    options.op = one_of("write", "write", "read", "send")
    options.rate = sometimes(20, link(from).rate * random(10, 100) / 100)
  end
  table.move({ from, to }, 1, 2, #busy + 1, busy)
  return flow(options)
end

local function start_traffic(jobs)
  local _, hot = two_hosts()
  for _ = 1, random(1, 4) do
    local from, to = two_hosts()
    jobs[#jobs + 1] = start_flow(from, from ~= hot and sometimes(60, hot) or to)
  end
  if random(5) == 1 then
    jobs[#jobs + 1] = collective { op = one_of("allreduce", "allgather", "reducescatter", "alltoall", "gather"),
      ranks = table.move(hosts, 1, math.min(#hosts, 4), 1, {}), size = random(64, mtu * 100) .. "B",
      rounds = random(1, 3), qps = random(1, 2), admission = sometimes(30, true) }
  end
end

-- A port takes only one fault that picks frames, if that picks every Nth.
local picking = {}
-- These faults stretch a cable or cut a pause short, which headroom does not allow for.
local DISTURBS_PAUSES = { down = true, delay = true, reorder = true }
local disturbed = false

local function start_fault()
  local host = among(busy)
  local port = among(one_of(ports(host), ports("*>" .. host), ports()))
  local kind = one_of("down", "down", "loss", "corrupt", "reorder", "delay", "storm", "slow")
  local options = { at = port, after = sometimes(50, part_of_phase()), lasting = sometimes(80, part_of_phase()) }
  if kind == "down" then
    options.at = sometimes(25, among(nodes()):match "^[^hb].*") or port:gsub(">", "-")
  elseif kind == "delay" then
    options.by = us(1, 20)
  elseif kind == "storm" or kind == "slow" then
    options.at, options.rate = host, kind == "slow" and link(host).rate * random(5, 80) / 100 or nil
  elseif picking[port] == "every Nth" then
    return nil
  elseif not picking[port] and random(2) == 1 then
    options.one_in, picking[port] = random(2, 100), "every Nth"
  else
    options.share, picking[port] = random(1, 20) .. "%", "at random"
  end
  disturbed = disturbed or DISTURBS_PAUSES[kind]
  if options.lasting and random(4) == 1 then
    options.every, options.times = options.lasting * 2, random(2, 3)
  end
  return fault[kind](options)
end

local function change_settings()
  local switch = among(nodes()):match "^[^hb].*" or "*"
  set(table.unpack(one_of(
    { switch, { ecn = ecn() } },
    { switch, { routing = routing() } },
    { switch, { pfc = { threshold = one_of("dynamic", random(20, 100) .. "KB") } } },
    { switch, { ets = { weight = random(1, 20) } } },
    { among(hosts), { cc = one_of("dcqcn", "none"), dcqcn = dcqcn() } })))
end

local jobs, faults = {}, {}
local with_faults = random(2) == 1
for _ = 1, 2 do
  start_traffic(jobs)
  for _ = 1, with_faults and random(0, 2) or 0 do
    faults[#faults + 1] = start_fault()
  end
  wait(phase)
  change_settings()
  wait(phase)
end
stop { jobs, faults }

-- Long enough for the last pause to expire at the slowest rate, and for every queue to empty after it.
wait "20ms"
local quiet = wait "1ms"

if not disturbed and setting("h1", "flow_control") ~= "none" and watchdog_trips() == 0 then
  expect(drops().headroom, "==", 0)
  expect(drops "*#3" - drops("*#3").fault, "==", 0)
end
if #faults == 0 then
  expect(drops().fault + drops().no_route + drops().ttl, "==", 0)
end
if deadlocks(quiet) == 0 then
  for priority = 0, 7 do
    expect(queue("*#" .. priority, quiet).max, "==", 0)
    expect(headroom_used("*#" .. priority, quiet).max, "==", 0)
  end
else
  expect(queue("*", quiet).max + queue("*#4", quiet).max, ">", 0, { name = "a deadlock holds packets" })
end
record("delivered", delivered())
record("faults", #faults)
record("drops", drops())
record("pauses", pauses_sent())
