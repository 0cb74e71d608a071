-- When many ports are congested at once, do the pool, the shared headroom and the egress hold it all?
--   rocelab run crowd.lua --config SWITCH_FILE --set ports=32
--   rocelab run crowd.lua --config SWITCH_FILE --set ports=24x100Gbps@5m,8x400Gbps@300m
local bench = require "_bench"
local ports = tostring(param "ports" or 32)

local MOST_PORTS = 1024

local kinds = {}
for item in ports:gmatch "[^,]+" do
  local count, rate, cable = item:match "^%s*(%d+)x([^@]+)@(.+)$"
  count = tonumber(count or item:match "^%s*(%d+)%s*$")
  if not count or count < 1 or count > 2048 then
    error(('ports has "%s". Write a count up to 2048, or a list such as 24x100Gbps@5m,8x400Gbps@300m.'):format(item))
  end
  kinds[#kinds + 1] = { count = count, rate = rate, cable = cable }
end

local links, hosts = {}, 1
for _, kind in ipairs(kinds) do
  local count = math.min(kind.count, MOST_PORTS - hosts)
  if kind.rate and count > 0 then
    local first = hosts == 1 and 1 or hosts + 1
    links[#links + 1] = { ("h%d..h%d-leaf1"):format(first, hosts + count), rate = kind.rate, cable = kind.cable }
  end
  hosts = hosts + count
end
if not bench.build(hosts, { links = links[1] and links }) then return end

-- A slice of a buffer serves half of the ports.
local crowd, rate, longest = {}, quantity "0bps", bench.round_trip()
for host = 2, hosts, setting("leaf1", "buffer.slices") > 1 and 2 or 1 do
  crowd[#crowd + 1] = host
  rate, longest = rate + link("h" .. host).rate, math.max(longest, bench.round_trip(host))
end
local senders = table.concat(crowd, ",h")

bench.block(1, bench.roce)
bench.send(senders, bench.roce)
bench.fill(rate / 4, function(latest) return paused(bench.nic(senders, bench.roce), latest).min > 0 or drops() > 0 end)
local after = wait(longest * 2)

record("senders", #crowd)
expect(drops().headroom, "==", 0,
  { name = "drops for want of headroom", hint = "The headroom, or its shared pool, is too small for so many." })
expect(drops() - drops().headroom, "==", 0,
  { name = "drops at the egress", hint = "The egress pool or queue holds less than the ingress admits." })
if drops() == 0 then
  expect(paused(bench.nic(senders, bench.roce), after).min, ">", 0, { name = "the least paused sender" })
end
