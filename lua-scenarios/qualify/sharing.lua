-- When two ports send more than one can carry, does each priority get its share, and RoCE lose nothing?
-- (SONiC's m2o_oversubscribe tests, port_congestion and Dwrr)
--   rocelab run sharing.lua --config SWITCH_FILE
local bench = require "_bench"
local least = param("least", "10%")   -- of the line, for RoCE against best-effort traffic

if not bench.build(3) then return end

local rate, roce, lossy = link("h1").rate, bench.roce, bench.lossy[1]
local sample = link("h1").mtu * 500 / rate + bench.round_trip()

local function weight(class)
  local given = setting(bench.port(1, class), "ets.weight")
  -- A strict priority outweighs all that are below it.
  return given == "strict" and 1e6 ^ (class.priority + 1) or given.value
end

-- Weighted max-min shares of the line.
local function fair_shares(offers)
  local order, shares, left = table.move(offers, 1, #offers, 1, {}), {}, 1
  table.sort(order, function(a, b) return a.load / weight(a.class) < b.load / weight(b.class) end)
  for i, offer in ipairs(order) do
    local weights = 0
    for j = i, #order do
      weights = weights + weight(order[j].class)
    end
    shares[offer] = math.min(offer.load, left * weight(offer.class) / weights)
    left = left - shares[offer]
  end
  return shares
end

local function percent(share)
  return quantity(("%.6f%%"):format(100 * share))
end

-- Each of the two senders offers half of each load.
local function offer(offers)
  local floods = {}
  for i, one in ipairs(offers) do
    floods[i] = bench.send("2..h3", one.class, { rate = percent(one.load / 2) })
  end
  return floods
end

local function test(name, offers)
  local floods = offer(offers)
  wait(sample / 2)
  local steady, shares = wait(sample), fair_shares(offers)
  for _, one in ipairs(offers) do
    expect(utilization(bench.port(1, one.class), steady), "in",
      { percent(shares[one] - 0.01), percent(shares[one] + 0.01) },
      { name = ("the share of priority %d %s"):format(one.class.priority, name) })
  end
  bench.drain(floods)
end

local weighted = {}
for _, list in ipairs { bench.lossless, bench.lossy } do
  for _, class in ipairs(list) do
    weighted[#weighted + 1] = weight(class) < 1e6 and { class = class } or nil
  end
end
for _, one in ipairs(weighted) do
  one.load = math.min(1, 1.9 / #weighted)
end
if #weighted > 1 then
  test("among all", weighted)
end

if lossy then
  test("when RoCE asks for more", { { class = roce, load = 0.7 }, { class = lossy, load = 0.45 } })
  test("when lossy traffic asks for more", { { class = roce, load = 0.5 }, { class = lossy, load = 0.6 } })

  -- At 2 to 1 the buffer fills, until lossy frames are dropped or RoCE is paused.
  local floods = offer { { class = roce, load = 1 }, { class = lossy, load = 1 } }
  bench.fill(rate, function() return drops() > 0 or pauses_sent "leaf1" > 0 end)
  expect(utilization(bench.port(1, roce), wait(sample)), ">=", least,
    { name = "RoCE's share of a full port", hint = "The scheduler lets best-effort traffic starve RoCE." })
  stop(floods)
end
for _, class in ipairs(bench.lossless) do
  expect(drops(bench.port("*", class)), "==", 0, { name = ("drops of priority %d"):format(class.priority) })
end
