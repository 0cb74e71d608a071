-- SPDX-License-Identifier: GPL-2.0-only
-- Settings that are often wrong, under heavy traffic and no fault. Where `rocelab check` finds nothing wrong, no
-- lossless frame may be lost. `warned` says that it named a risk of loss, which excuses that loss alone.
local draw = require "_draw"
local random, one_of, among, sometimes = math.random, draw.one_of, draw.among, draw.sometimes
math.randomseed(param("draw", 1))
local warned = param("warned", "nothing")

local medium, phase, mtu = draw.medium()
local switch, nic = draw.switch_settings(), draw.nic_settings()
switch.flow_control = one_of("pfc", "pfc", "pfc", "credit")
switch.pfc.quanta = one_of(65535, 65535, random(2, 200), random(10, 2000))
switch.pfc.headroom = sometimes(30, random(0, 250) .. "KB")
switch.credit = sometimes(30, { buffer = random(5, 200) .. "KB" })
switch.watchdog = sometimes(15, { action = one_of("drop", "forward"), detect = draw.us(20, 20000) })
switch.ecn.kmin, switch.ecn.kmax = random(1, 15) .. "KB", random(15, 250) .. "KB"
fabric(draw.shape(switch.watchdog), medium, { switch = switch, nic = nic, seed = seed() })

local hosts, switches = nodes "h*", {}
for _, name in ipairs(nodes()) do
  switches[#switches + 1] = name:match "^[^h].*"
end

-- One place differs from the rest, as after an edit that missed some.
local function slip()
  local anywhere = one_of(among(switches), among(switches), among(ports(among(switches))), among(hosts))
  local node = anywhere:match "^[^>]*"
  set(table.unpack(one_of(
    { anywhere, { dscp = { [one_of(26, 26, 34)] = one_of(3, 4, 4, 0) } } },
    { anywhere, { pfc = { priorities = one_of("3", "4", "3,4", "0,3") } } },
    { anywhere, { flow_control = one_of("pfc", "credit", "none") } },
    { anywhere, { pfc = { response = draw.us(0, 10), quanta = random(100, 400) } } },
    { anywhere, { pfc = { xon = random(0, 200) .. "KB", threshold = random(1, 50) .. "KB" } } },
    { node, { buffer = { cell = one_of("64B", "512B"), size = random(20, 500) .. "KB" } } },
    { among(hosts), { roce = { dscp = one_of(0, 24, 34) } } })))
end
for _ = 1, one_of(0, 1, 1, 2) do
  slip()
end

local hot = among(hosts)
for _, from in ipairs(hosts) do
  local to = from ~= hot and sometimes(70, hot) or among(hosts)
  if to ~= from then
    flow { from = from, to = to, qps = one_of(1, 2), op = one_of("write", "write", "read", "send"),
      message = one_of(random(1, mtu * 2), mtu * 256, mtu * 256) .. "B", dscp = sometimes(5, one_of(0, 27, 34)) }
  end
end
wait(phase * 4)

-- CNPs and selective acknowledgements travel in a lossy priority.
local lost = drops() - drops("*#6").lossy
if warned:find "watchdog" then
  lost = drops().lossy - drops("*#6").lossy
end
-- With no flow control anywhere, nothing was meant to be lossless.
local _, everywhere = pcall(setting, "*", "flow_control")
if warned:find "lossy" or everywhere == "none" then
  lost = lost - drops().lossy + drops("*#6").lossy
end
expect(lost, "==", 0, { name = "lossless frames lost" })
record("pauses", pauses_sent())
record("paused", paused("*").max)
