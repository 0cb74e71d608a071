-- How late may a sender obey a pause before frames are lost? (SONiC's pfc_pause_response)
--   rocelab run response.lua --config SWITCH_FILE --set rate=100G --set cable=300m --set late=500
local bench = require "_bench"
local late = param("late", 0, "0..65535")   -- quanta beyond pfc.response, which must cost nothing

if not bench.build(2) then return end

local port, rate = bench.port(2, bench.roce), link("h2").rate
local quantum, response = "64B" / rate, setting(port, "pfc.response")
local headroom = setting(port, "pfc.headroom")
-- A headroom of "auto" would follow the response.
set(port, { pfc = { headroom = headroom } })

local function drops_when_late(quanta)
  set("leaf1>h2", { pfc = { response = response + quantum * quanta } })
  local storm = bench.block(1, bench.roce)
  local flood = bench.send(2, bench.roce)
  local before = drops()
  bench.fill(rate, function(latest) return paused(bench.nic(2, bench.roce), latest) > 0 end)
  wait(bench.round_trip(2))
  local lost = drops() - before
  bench.drain { storm, flood }
  return lost
end

expect(drops_when_late(late), "==", 0, { name = "drops when the sender is in time", hint = "Raise the headroom." })
local spare = math.floor(((headroom - headroom_used(port).max) / "64B").value)
record("quanta to spare", spare)
expect(drops_when_late(late + 2 * spare + 2 * link("h2").mtu.value // 64), ">", 0,
  { name = "drops when it outruns the headroom" })
