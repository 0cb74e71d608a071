-- Does a paused group stay paused when a frame leaves, and resume once its offset has? (SONiC's PfcXonLimit)
--   rocelab run resume.lua --config SWITCH_FILE
local cells = require "_cells"
local bench = cells.bench

if not bench.build(4) then return end

local group = cells.groups(1)[1]
local port, sender = bench.port(2, bench.roce), bench.nic(2, bench.roce)
local frame = math.max(setting("leaf1", "buffer.cell"), quantity "84B")
local offset = math.ceil((setting(port, "pfc.xon") / frame).value)

-- The group is filled through three stopped queues, of which two hold little.
local small = {}
for host, frames in pairs { [3] = 1, [4] = offset + cells.MARGIN } do
  small[host] = bench.block(host, bench.roce)
  local flood = cells.send(group, { to = "h" .. host, frames = frames })
  wait(bench.round_trip() * (frames + 1))
  stop(flood)
end
local flood = cells.send(group)
cells.fill(function(latest) return paused(sender, latest) > 0 or drops() > 0 end)
stop(flood)

local function resumes_after(host)
  stop(small[host])
  wait(bench.round_trip() * 2 + frame * (offset + cells.MARGIN) / link("h1").rate)
  return counter(port, "tx_resumes")
end

-- A cell that leaves also raises a dynamic threshold, by alpha.
if offset > 2 * (1 + setting(port, "buffer.alpha").value) then
  expect(resumes_after(3), "==", 0, { name = "resumes after one frame has left" })
end
expect(resumes_after(4), ">", 0,
  { name = "resumes after the offset has left", hint = "pfc.xon is more than the group can hold." })
expect(drops(), "==", 0)
