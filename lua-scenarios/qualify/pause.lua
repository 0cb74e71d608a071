-- Does each lossless priority stop when it is paused, hold what is in flight, and spare the others?
-- (SONiC's pfc_pause_lossless and pause_counter_check)
--   rocelab run pause.lua --config SWITCH_FILE --set rate=100G --set cable=300m
local bench = require "_bench"

if not bench.build(2) then return end

local rate, other = link("h1").rate, bench.lossy[1]
local sample = link("h1").mtu * 400 / rate + bench.round_trip()

-- Whether 45% of the line gets through for a class.
local function expect_unharmed(class, name)
  local flood = bench.send(2, class, { rate = "45%" })
  wait(bench.round_trip())
  expect(utilization(bench.port(1, class), wait(sample)), "in", "42.75%..47.25%", { name = name })
  stop(flood)
end

for _, class in ipairs(bench.lossless) do
  local of = (" of priority %d"):format(class.priority)
  local storm = bench.block(1, class)
  local flood = bench.send(2, class)
  bench.fill(rate, function(latest) return paused(bench.nic(2, class), latest) > 0 or drops() > 0 end)
  local after = wait(bench.round_trip())

  expect(counter(bench.port(1, class), "tx_packets"), "==", 0, { name = "frames sent through a pause" .. of })
  expect(counter(bench.port(1, class), "rx_pauses"), ">", 0, { name = "pauses counted" .. of })
  expect(paused(bench.nic(2, class), after), ">", 0, { name = "the sender's pause" .. of })
  expect(drops(bench.port("*", class)), "==", 0,
    { name = "drops" .. of, hint = "The headroom or the egress is too small for what is in flight." })
  record("headroom used" .. of, headroom_used(bench.port(2, class)).max)
  if other then
    expect_unharmed(other, "lossy traffic beside a pause" .. of)
  end
  bench.drain { storm, flood }
end

local resumes = fault.storm { at = bench.nic(1, bench.roce), quanta = 0, gap = sample / 100 }
expect_unharmed(bench.roce, "RoCE in a storm of resumes")
stop(resumes)
