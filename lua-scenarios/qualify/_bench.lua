-- What the qualification scenarios share: one switch, with a host on each port that acts as a traffic generator.
-- h1 is the receiver.
local bench = {}

---@class Class
---@field priority integer
---@field dscp integer

---@type Class the traffic of roce.dscp
bench.roce = nil
---@type Class[], Class[] one DSCP for each priority that has any
bench.lossless, bench.lossy = {}, {}

local USUAL_DSCP = 26
local given_dscp = param "roce.dscp"

---@param dscp integer
---@return Class
local function class_of(dscp)
  return { dscp = dscp, priority = math.tointeger(setting("leaf1>h1", "dscp." .. dscp).value) }
end

---@param class Class
---@return boolean
local function is_lossless(class)
  return setting("leaf1>h1", "pfc.priorities"):find(class.priority, 1, true) ~= nil
end

local function find_classes()
  local seen = {}
  bench.lossless, bench.lossy = {}, {}
  for dscp = 0, 63 do
    local class = class_of(dscp)
    if not seen[class.priority] then
      seen[class.priority] = true
      table.insert(is_lossless(class) and bench.lossless or bench.lossy, class)
    end
  end
end

local function find_roce()
  if given_dscp then
    set("h*", { roce = { dscp = given_dscp } })
  end
  bench.roce = class_of(math.tointeger(setting("h1", "roce.dscp").value))
  if not given_dscp and bench.roce.dscp == USUAL_DSCP and not is_lossless(bench.roce) and bench.lossless[1] then
    bench.roce = bench.lossless[1]
    set("h*", { roce = { dscp = bench.roce.dscp } })
    note(("DSCP %d is lossy here, so RoCE has %d. Give yours with --set roce.dscp=N."):format(
      USUAL_DSCP, bench.roce.dscp))
  end
end

---Builds the switch. It gives false, and fails the run, if RoCE is lossy.
---@param hosts integer
---@param options? table more for fabric
---@return boolean
function bench.build(hosts, options)
  fabric({ spines = 0, hosts_per_leaf = hosts, nic = { "mlx5" } }, options or {})
  find_classes()
  find_roce()
  return expect(is_lossless(bench.roce), "==", true,
    { name = "RoCE has PFC", hint = "Its DSCP must map to a priority in pfc.priorities." })
end

---The switch's port that faces a host, on the priority of a class.
---@param host integer|string
---@param class Class
---@return string
function bench.port(host, class)
  return ("leaf1>h%s#%d"):format(host, class.priority)
end

---The host's own end of that cable.
---@param host integer|string
---@param class Class
---@return string
function bench.nic(host, class)
  return ("h%s>leaf1#%d"):format(host, class.priority)
end

---Time enough for a pause to reach a host and be obeyed, and for the last frame to come back.
---@param host? integer
---@return Quantity
function bench.round_trip(host)
  local cable = link("h" .. (host or 1))
  return cable.delay * 2 + setting("leaf1>h" .. (host or 1), "pfc.response") + cable.mtu * 3 / cable.rate + "1us"
end

---What the ports share of the buffer.
---@return Quantity
function bench.shared()
  local left = setting("leaf1", "buffer.size") - setting("leaf1", "buffer.set_aside")
  return math.max(left, quantity "0B") / setting("leaf1", "buffer.slices")
end

---Sends frames of the full size, unless the options say otherwise.
---@param host integer|string
---@param class Class
---@param options? table those of fault.flood
---@return Job
function bench.send(host, class, options)
  local flood = { at = "h" .. host, to = "h1", dscp = class.dscp, size = link("h1").mtu + "62B" }
  for name, value in pairs(options or {}) do
    flood[name] = value
  end
  return fault.flood(flood)
end

---Stops a queue of the switch with endless pauses, which its watchdog is told to bear.
---@param host integer
---@param class Class
---@return Job
function bench.block(host, class)
  set("leaf1", { watchdog = { action = "off" } })
  local storm = fault.storm { at = bench.nic(host, class) }
  wait(bench.round_trip(host))
  return storm
end

---Waits until something holds of the latest span, or for as long as this rate takes to fill the buffer twice.
---@param rate Quantity
---@param holds fun(latest: Span): boolean
---@return Span
function bench.fill(rate, holds)
  local step = math.max((setting("leaf1", "buffer.size") + "1MB") / rate / 50, bench.round_trip())
  local latest
  for _ = 1, 100 do
    latest = wait(step)
    if holds(latest) then
      break
    end
  end
  return latest
end

---Ends jobs, and waits until the switch is empty.
---@param jobs Jobs
function bench.drain(jobs)
  stop(jobs)
  wait(bench.round_trip())
  bench.fill(link("h1").rate / 2, function(latest) return utilization("leaf1", latest).max == 0 end)
end

return bench
