-- At which cell does a lossy queue first drop, and does it do so with no pause? (SONiC's LossyQueue)
--   rocelab run lossy-queue.lua --config SWITCH_FILE
local cells = require "_cells"
local bench = cells.bench
local drop_at = tonumber(param "drop_at" or "")

if not bench.build(2) or not expect(#bench.lossy, ">", 0, { name = "lossy priorities" }) then return end

local first_drop = cells.until_lossy_drop(bench.lossy[1])
record("cells at first drop", first_drop)
expect(drops().lossy, ">", 0)
expect(pauses_sent "leaf1", "==", 0)
expect(drops().headroom, "==", 0)
if drop_at then
  expect(first_drop, "in", cells.near(drop_at), { name = "the first drop" })
end
