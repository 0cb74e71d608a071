-- When several hosts write RoCE to one, is nothing lost or sent again, and does the link stay in use?
-- (SONiC's rocev2_pfc_congestion_ai, with DCQCN on)
--   rocelab run incast.lua --config SWITCH_FILE --config mlxconfig.txt
local bench = require "_bench"
local senders = param("senders", 4, "2..256")
local settle = param("settle", "3ms")
local least = param("least", "80%")

if not bench.build(senders + 1) then return end

local incast = flow { from = "h2..h" .. senders + 1, to = "h1" }
settle = math.max(settle, bench.round_trip() * 200)

-- The first drop decides the verdict, and a fabric that drops is slow to emulate.
repeat
  wait(settle / 10)
until now() >= settle or drops() > 0

if drops() == 0 then
  expect(goodput(incast, wait(settle / 2)), ">=", link("h1").goodput * least,
    { name = "goodput", hint = "Marking that starts too early, or a slow recovery, leaves the link idle." })
end
expect(drops(), "==", 0)
expect(retransmits(incast), "==", 0)
record("marks", marks())
record("pauses", pauses_sent())
