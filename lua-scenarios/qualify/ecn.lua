-- Does a queue mark above its threshold and not below, by its depth as each frame leaves?
-- (SONiC's dequeue_ecn and ecn_marking)
--   rocelab run ecn.lua --config SWITCH_FILE
local bench = require "_bench"

local SENDERS = 4
if not bench.build(SENDERS + 1) then return end

local rate, frame = link("h1").rate, link("h1").mtu + "82B" + setting("leaf1", "buffer.cell")
local senders = "2..h" .. SENDERS + 1

local function test(class)
  local port, of = bench.port(1, class), (" of priority %d"):format(class.priority)
  local kmin, kmax = setting(port, "ecn.kmin"), setting(port, "ecn.kmax")
  local storm = bench.block(1, class)
  local flood = bench.send(senders, class, { frames = math.ceil((kmax / frame).value * 1.25 / SENDERS) + 2 })
  bench.fill(rate, function(latest) return utilization(bench.nic(senders, class), latest).max == 0 end)
  stop(flood)
  local depth = queue(port, wait(bench.round_trip())).max

  -- Released, the queue drains at the line's rate: the first frames leave a deep one, and the last a shallow one.
  stop(storm)
  local deep = wait(bench.round_trip() + (math.max(depth, kmin) - kmin + frame * 4 * SENDERS) / rate)
  local shallow = wait(kmin / rate + bench.round_trip())
  expect(marks(port, deep), ">", 0,
    { name = "marks in a deep queue" .. of, hint = "The senders are paused before the queue marks." })
  if depth > kmax + frame then
    expect(marks(port, deep), ">=", ((depth - kmax) / frame).value // 1, { name = "marks above ecn.kmax" .. of })
  end
  if setting(port, "ecn.at") == "dequeue" then
    expect(marks(port, shallow), "==", 0, { name = "marks below ecn.kmin" .. of })
  end
  expect(drops(bench.port("*", class)), "==", 0, { name = "drops" .. of })
  bench.drain { flood }
end

expect(setting(bench.port(1, bench.roce), "ecn.mode"), "==", "on", { name = "RoCE's ecn.mode" })
for _, class in ipairs(bench.lossless) do
  if setting(bench.port(1, class), "ecn.mode") == "on" then
    test(class)
  end
end
