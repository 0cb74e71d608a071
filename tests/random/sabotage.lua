-- SPDX-License-Identifier: GPL-2.0-only
-- One job on a healthy fabric, drawn from the seed; and then the same again, struck at a random time. Unless the job
-- had finished, each of its measures of progress must come out worse, or have no data.
local draw = require "_draw"
local random, one_of, sometimes = math.random, draw.one_of, draw.sometimes

local medium, phase, mtu = draw.medium()
local shape, switch, nic = draw.shape(true), draw.switch_settings(), draw.nic_settings()
switch.flow_control, switch.watchdog = one_of("pfc", "pfc", "credit"), nil
switch.routing.mode = one_of("ecmp", "flowlet")
switch.routing.gap, nic.roce.timeout = "1s", one_of("4ms", "67ms")
local function build()
  fabric(shape, medium, { switch = switch, nic = nic })
end

build()
local hosts = nodes "h*"
local victim = table.remove(hosts, random(#hosts))
local others = table.move(hosts, 1, random(math.min(#hosts, 3)), 1, {})
local kind = param("kind", one_of("sized", "endless", "timed", "tcp", "workload", "fan-out", "collective"))
local options = { from = others, to = victim, qps = one_of(1, 1, 2), dscp = 26 }
if kind == "collective" then
  options = { op = one_of("allreduce", "allgather", "reducescatter", "alltoall", "gather"), qps = options.qps,
    ranks = { victim, table.unpack(others) }, size = random(mtu, mtu * 40) .. "B", rounds = random(1, 60),
    gap = sometimes(30, phase / 20), admission = sometimes(20, true) }
elseif kind == "workload" then
  options.sizes, options.load = "sizes.txt", "20%"
  options.arrivals = sometimes(50, phase * 3)
else
  options.message = one_of(random(64, mtu * 4), mtu * 16) .. "B"
  options.size = (kind == "sized" or random(4) == 1) and random(mtu, mtu * 400) .. "B" or nil
  options.every = (kind == "timed" or kind == "tcp" and random(2) == 1) and phase / random(2, 10) or nil
  options.transport = kind == "tcp" and "tcp" or nil
  options.op = kind ~= "tcp" and one_of("write", "write", "read", "send") or nil
  options.rate = sometimes(20, link(victim).rate * random(10, 90) / 100)
  if kind == "fan-out" then
    options.from, options.to = others[1], { victim, table.unpack(others, 2) }
  end
end

local STRIKES = {
  storm = function() return fault.storm { at = victim } end,
  ["dead host"] = function() fault.down { at = victim } end,
  ["lost route"] = function()
    for _, port in ipairs(ports("*>" .. victim)) do
      exec { on = port:match "^[^>]*",
        cmd = ("set -- $(getent hosts %s); ip route replace blackhole $1/32"):format((victim:gsub("/", "r"))) }
    end
  end,
}
local strike, strike_at = one_of("storm", "dead host", "lost route"), phase * random(1, 300) / 100

-- Rates are taken over one span in both labs. The greatest times get far longer in the second, so that what is overdue
-- has grown older than anything in the first.
local function run(struck)
  local job = (kind == "collective" and collective or flow)(options)
  local first = wait(strike_at)
  local storm = struck and STRIKES[strike]()
  local whole = span(first, wait(phase * 8 - strike_at))
  local seen = { job = job, done = not running(job) and errors(job) == 0, delivered = delivered(job) }
  seen.goodput = kind == "fan-out" and goodput(victim, whole) or goodput(job, whole)
  -- A storm under credits does nothing until the credit is spent, which takes a trickle a long time.
  if storm and not seen.done and touched(storm) == 0 then
    wait(phase * 40)
    seen.done = touched(storm) == 0 or not running(job) and errors(job) == 0
  end
  if struck and not seen.done then
    wait(phase * 40)
  end
  seen.busbw = kind == "collective" and busbw(job) or nil
  seen.latency = kind ~= "collective" and latency(job).max or nil
  seen.duration, seen.stall = duration(job).max, stall(job)
  return seen
end

local healthy = run(false)
expect(errors(healthy.job), "==", 0, { name = "errors with no fault" })
build()
local struck = run(true)
record("case", ("%s, %s"):format(kind, strike))
record("struck", not struck.done)
record("errors", errors(struck.job))
if struck.done then
  return
end

local function demand(name, op)
  local before, after = healthy[name], struck[name]
  if after and after.known and before.known then
    expect(after, op, before, { name = name })
  end
end

-- Data that was all on its way may still arrive, while its acknowledgements do not.
demand("goodput", struck.delivered < healthy.delivered and "<" or "<=")
demand("busbw", "<")
for _, name in ipairs { "latency", "duration", "stall" } do
  demand(name, ">")
end
