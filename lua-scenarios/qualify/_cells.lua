-- Counting the cells at which a switch pauses and drops, as SONiC's QoS SAI tests do: the egress is stopped, and
-- frames of 64 bytes are sent. They go a round trip apart, so a sender stops at the very frame that paused it.
local bench = require "_bench"

local cells = { bench = bench, MARGIN = 4 }

local WIRE_BYTES = 84

---@class Group a priority group: one class of one sender
---@field host integer
---@field class Class

---@return number
local function cell()
  return setting("leaf1", "buffer.cell").value
end

---@return integer the cells that one frame takes
local function per_frame()
  return math.ceil(WIRE_BYTES / cell())
end

---@param frames Quantity
---@return integer
local function of_frames(frames)
  return math.tointeger(frames.value * per_frame())
end

---@param size Quantity
---@return number
function cells.of(size)
  return size.value / cell()
end

---The range within SONiC's margin of a count. A frame may take several cells of a buffer that has tiny ones.
---@param count number
---@return number[]
function cells.near(count)
  local margin = cells.MARGIN * per_frame()
  return { math.ceil(count - margin), math.floor(count + margin) }
end

---@return Quantity
local function pace()
  return WIRE_BYTES * quantity "1B" / bench.round_trip()
end

---@param group Group
---@param options? table those of fault.flood
---@return Job
function cells.send(group, options)
  options = options or {}
  options.size, options.rate = "64B", pace()
  return bench.send(group.host, group.class, options)
end

---Waits until something holds, while frames come at that pace.
---@param holds fun(latest: Span): boolean
function cells.fill(holds)
  bench.fill(pace() * per_frame() * cell() / WIRE_BYTES, holds)
end

---The cells that the switch has taken in from a group.
---@param group Group
---@return integer
function cells.held(group)
  local port = bench.port(group.host, group.class)
  return of_frames(counter(port, "rx_packets") - drops(port))
end

---The first so many groups: each lossless class of h2, then of h3 and so on. It stops their queues at h1.
---@param count integer
---@return Group[]
function cells.groups(count)
  local classes = { bench.roce }
  for _, class in ipairs(bench.lossless) do
    classes[#classes + 1] = class.priority ~= bench.roce.priority and class or nil
  end
  local groups = {}
  for i = 0, count - 1 do
    groups[i + 1] = { host = 2 + i // #classes, class = classes[1 + i % #classes] }
  end
  for i = 1, math.min(count, #classes) do
    bench.block(1, classes[i])
  end
  return groups
end

---Fills groups, all at once, until each is paused. It gives the cells of each.
---@param groups Group[]
---@return integer[]
function cells.until_paused(groups)
  local counts = {}
  for _, group in ipairs(groups) do
    cells.send(group)
  end
  for i, group in ipairs(groups) do
    cells.fill(function(latest) return paused(bench.nic(group.host, group.class), latest) > 0 or drops() > 0 end)
    counts[i] = cells.held(group)
  end
  return counts
end

---Lets paused senders ignore their pauses, until each has lost a frame. It gives the further cells taken in all.
---@param groups Group[]
---@return integer
function cells.until_dropped(groups)
  local taken = 0
  for _, group in ipairs(groups) do
    taken = taken - cells.held(group)
  end
  for _, group in ipairs(groups) do
    set("h" .. group.host, { flow_control = "none" })
    cells.fill(function() return drops(bench.port(group.host, group.class)) + drops "leaf1>h1" > 0 end)
  end
  for _, group in ipairs(groups) do
    taken = taken + cells.held(group)
  end
  return taken
end

---Stops a lossy queue, and fills it from h2. It gives the cell that was the first to be dropped.
---@param class Class
---@return integer
function cells.until_lossy_drop(class)
  local egress = bench.port(1, class)
  -- Only the egress obeys pauses for it, so the frames are still admitted as lossy ones.
  set("leaf1>h1", { pfc = { priorities = { class.priority } } })
  bench.block(1, class)
  cells.send { host = 2, class = class }
  cells.fill(function() return drops() > 0 end)
  wait(bench.round_trip() / 2)
  return of_frames(counter(bench.port(2, class), "rx_packets") - drops(egress) + 1)
end

---Where the settings put a group's pause, when so many fill the buffer together.
---@param group Group
---@param together integer
---@return number
function cells.pause_by_rule(group, together)
  local port = bench.port(group.host, group.class)
  local alpha, fixed = setting(port, "buffer.alpha").value, setting(port, "pfc.threshold")
  local share = fixed ~= "dynamic" and fixed or bench.shared() * alpha / (1 + together * alpha)
  return cells.of(setting(port, "buffer.reserved") + share)
end

---The headroom that the settings give these groups in all.
---@param groups Group[]
---@return number
function cells.headroom_by_rule(groups)
  local pool, own = setting("leaf1", "buffer.headroom_pool"), 0
  for _, group in ipairs(groups) do
    own = own + cells.of(setting(bench.port(group.host, group.class), "pfc.headroom")) // 1
  end
  return type(pool) == "string" and own or math.min(own, cells.of(pool / setting("leaf1", "buffer.slices")))
end

return cells
