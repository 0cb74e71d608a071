-- Does the watchdog bear short storms, act on a long one, spare the rest, and restore?
-- (SONiC's pfcwd_basic, pfcwd_burst_storm, pfcwd_m2o and pfcwd_actions)
--   rocelab run watchdog.lua --config SWITCH_FILE
local bench = require "_bench"
local within = param("within", "10s")   -- for the trip, and again for the restoration

if not bench.build(3) then return end

local roce, port = bench.roce, bench.port(1, bench.roce)
local action, detect = setting(port, "watchdog.action"), setting(port, "watchdog.detect")
if not expect(action, "~=", "off", { name = "watchdog.action" }) then return end

-- Times are long, so the traffic is thin: a hundred frames in a detection time.
local thin = { size = "64B", rate = math.min("8400B" / detect, link("h1").rate / 10) }
local step = math.min(detect, within) / 10

local function wait_for(name)
  local limit = now() + within
  repeat
    wait(step)
  until counter(port, name) > 0 or now() > limit
  return counter(port, name)
end

bench.send(2, roce, thin)
wait(fault.storm { at = bench.nic(1, roce), lasting = detect / 2, every = detect, times = 3 })
wait(step)
expect(watchdog_trips(), "==", 0, { name = "trips in storms of half the detection time" })
expect(drops(), "==", 0, { name = "drops in those storms" })

local storm, start = fault.storm { at = bench.nic(1, roce) }, now()
if not expect(wait_for "watchdog_trips", "==", 1,
  { name = "trips in a long storm", hint = "RoCE's priority must be watched, with a shorter time or poll." }) then
  return
end
record("detected within", now() - start)

thin.to = "h2"
local bystander = bench.send(3, roce, thin)
wait(step)
local tripped = wait(step * 2)
if action ~= "alert" then
  expect(counter(port, "tx_packets", tripped), action == "drop" and "==" or ">", 0,
    { name = "frames sent on under " .. action })
  expect(paused(bench.nic(2, roce), tripped), "==", 0, { name = "the sender's pause once it has tripped" })
end
expect(counter(bench.port(2, roce), "tx_packets", tripped), ">", 0, { name = "frames between other ports" })
expect(drops("leaf1>h2,h3"), "==", 0, { name = "drops at other ports" })

stop { storm, bystander }
expect(wait_for "watchdog_restores", "==", 1,
  { name = "restorations", hint = "The queue stays lossy after the storm. Give a shorter restoration time." })
local restored = wait(step * 2)
expect(drops("*", restored), "==", 0, { name = "drops after the restoration" })
