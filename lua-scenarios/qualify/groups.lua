-- Where do several priority groups pause together, and how much headroom do they get? (SONiC's HeadroomPoolSize)
--   rocelab run groups.lua --config SWITCH_FILE --set groups=10
local cells = require "_cells"
local count = param("groups", 4, "2..256")

if not cells.bench.build(count + 1) then return end

local groups = cells.groups(count)
local counts = cells.until_paused(groups)
table.sort(counts)
record("cells at each pause", counts[(count + 1) // 2])
expect(drops(), "==", 0, { name = "drops before the pauses" })
local wanted = cells.near(cells.pause_by_rule(groups[1], count))
expect(counts[1], "in", wanted, { name = "the earliest pause" })
expect(counts[count], "in", wanted, { name = "the latest pause" })

local headroom = cells.until_dropped(groups)
record("cells of headroom", headroom)
expect(headroom, "in", cells.near(cells.headroom_by_rule(groups)), { name = "the headroom of all groups" })
expect(drops().egress, "==", 0, { hint = "The egress must hold all that the ingress admits." })
