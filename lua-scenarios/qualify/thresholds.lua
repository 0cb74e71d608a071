-- At which cell does a priority group first pause, and at which does it first drop? (SONiC's PfcXoffLimit)
--   rocelab run thresholds.lua --set switch=tomahawk2 --config buffers.json --config pg_profile_lookup.ini \
--     --set rate=100G --set cable=300m
-- To hold the switch to counts from hardware, give them as pause_at and drop_at.
local cells = require "_cells"
local pause_at, drop_at = tonumber(param "pause_at" or ""), tonumber(param "drop_at" or "")

if not cells.bench.build(2) then return end

local groups = cells.groups(1)
local first_pause = cells.until_paused(groups)[1]
record("cells at first pause", first_pause)
expect(drops(), "==", 0, { name = "drops before the pause" })

local first_drop = first_pause + cells.until_dropped(groups) + 1
record("cells at first drop", first_drop)

expect(first_pause, "in", cells.near(pause_at or cells.pause_by_rule(groups[1], 1)), { name = "the first pause" })
expect(first_drop, "in", cells.near(drop_at or first_pause + cells.headroom_by_rule(groups) + 1),
  { name = "the first drop" })
expect(drops().egress, "==", 0, { hint = "The egress must hold all that the ingress admits." })
