-- At which cells do six real chips pause and drop? Each switch is written out as SONiC's own tables, read as any
-- user's file is, and filled with frames. The settings are those of sonic-buildimage's templates at 086b03bd, and the
-- counts those of sonic-mgmt at b4ba9de3.
local sheet = require "_sheet"
local cells = dofile "../qualify/_cells.lua"
local only = param "chip"

local EXPECTED = "SONiC's expectation (qos_params)"
local MEASURED = "Measured on hardware (SONiC's threshold probe)"

-- group is size, xoff and threshold. queue and lossy are a lossy queue's size and threshold, and its pool's size.
local switches = {
  { "Trident 2", hwsku = "Force10-S6000", ports = 32, rate = 40, cable = 300, pool = 12766208, egress = 12766208,
    group = { 56368, 55120, -3 }, queue = { 1518, 3 }, lossy = 7326924,
    pause = 4898, drop = 5164, lossy_drop = 31322 },
  { "Tomahawk", hwsku = "Arista-7060CX-32S-C32", ports = 32, rate = 100, cable = 300, pool = 10875072,
    headroom = 4194112, egress = 15982720, group = { 1248, 268736, 0 }, queue = { 1518, 3 }, lossy = 9243812,
    pause = 6542, drop = 7835, lossy_drop = 9887, together = { [4] = 2620, [8] = 1458, [10] = 1194 },
    headroom_pool = { 4, 5041 } },
  { "Tomahawk 2", hwsku = "Arista-7260CX3-C64", ports = 64, rate = 100, cable = 300, pool = 33262528,
    headroom = 8965632, egress = 43481152, group = { 1248, 101088, 0 }, queue = { 1664, -1 },
    pause = 19994, drop = 20481 },
  { "Tomahawk 2, D108C10", hwsku = "Arista-7260CX3-D108C10", ports = 118, rate = 100, cable = 300, pool = 33329088,
    headroom = 7827456, egress = 42349632, group = { 1248, 101088, 0 }, queue = { 1664, -1 }, source = MEASURED,
    pause = 20036, drop = 20523, in_turn = { [2] = 10021 },
    headroom_pool = { 20, 9429, "The lab has a quarter of the pool's xoff. The probe counts each group's "
      .. "dropped cell too, which makes 20 of the 21" } },
  { "Trident 3", hwsku = "Arista-7050CX3-32S-C32", ports = 32, rate = 100, cable = 300, pool = 32712448,
    headroom = 1622016, egress = 32599040, group = { 4608, 160000, 0 }, queue = { 1792, 3 }, lossy = 24709632,
    pause = 59605, drop = 60228, headroom_pool = { 11, 6336 },
    lossy_drop = 113198,
    lossy_miss = "The count fits the lossless egress pool, and the queue's profile names the lossy one" },
  { "Tomahawk 3", hwsku = "DellEMC-Z9332f-O32", ports = 32, rate = 400, cable = 300, pool = 66394076,
    headroom = 27200352, egress = 38462204, group = { 2540, 373888, -2 }, queue = { 1778, 1 },
    pause = 15152, drop = 16624, lossy_drop = 50482, headroom_pool = { 37, 53544 } },
  { "Tomahawk 5, P64", hwsku = "Arista-7060X6-64PE-B-P64", ports = 64, rate = 800, cable = 5, pool = 164733224,
    headroom = 17962880, egress = 164733224, group = { 8636, 724662, 0 }, queue = { 1778, 0 },
    pause = 142285, drop = 145139, lossy_drop = 142259, in_turn = { [2] = 71159, [3] = 35597, [4] = 17815, [13] = 69 },
    headroom_pool = { 13, 35360 } },
  { "Tomahawk 5, O128", hwsku = "Arista-7060X6-64PE-B-O128", ports = 128, rate = 400, cable = 500, pool = 164075364,
    headroom = 49418240, egress = 164075364, group = { 8636, 1136396, 0 }, queue = { 1778, 0 },
    pause = 108469, drop = 112944, headroom_pool = { 22, 97280 } },
  { "Tomahawk 5, 256x200G", hwsku = "Arista-7060X6-64PE-256x200G", ports = 256, rate = 200, cable = 5,
    pool = 165660324, headroom = 29520896, egress = 165660324, group = { 18796, 300990, 0 }, queue = { 1778, 0 },
    pause = 120117, drop = 121302 },
}

local TABLES = [[{
  "DEVICE_METADATA": { "localhost": { "hwsku": "$hwsku" } },
  "PORT_QOS_MAP": { "$ports": { "pfc_enable": "3,4" } },
  "BUFFER_POOL": {
    "ingress_lossless_pool": { "type": "ingress", "mode": "dynamic", "size": $pool, "xoff": $headroom },
    "egress_lossless_pool": { "type": "egress", "mode": "static", "size": $egress },
    "egress_lossy_pool": { "type": "egress", "mode": "dynamic", "size": $lossy } },
  "BUFFER_PROFILE": {
    "group": { "pool": "ingress_lossless_pool", "size": $size, "xoff": $xoff, "dynamic_th": $threshold },
    "lossless": { "pool": "egress_lossless_pool", "size": 0, "static_th": $egress },
    "lossy": { "pool": "$lossy_pool", "size": $queue_size, "dynamic_th": $queue_threshold } },
  "BUFFER_PG": { "$ports|3-4": { "profile": "group" } },
  "BUFFER_QUEUE": {
    "$ports|0-2": { "profile": "lossy" }, "$ports|5-6": { "profile": "lossy" },
    "$ports|3-4": { "profile": "lossless" } }
}]]

local function build(switch, hosts)
  local ports = {}
  for i = 1, switch.ports do
    ports[i] = "Ethernet" .. i
  end
  local folder = assert(io.popen "mktemp -d"):read "l"
  local path = folder .. "/buffers.json"
  local file <close> = assert(io.open(path, "w"))
  assert(file:write((TABLES:gsub("%$([%a_]+)", {
    hwsku = switch.hwsku, ports = table.concat(ports, ","), pool = switch.pool, headroom = switch.headroom or 0,
    egress = switch.egress, lossy = switch.lossy or 0,
    lossy_pool = switch.lossy and "egress_lossy_pool" or "egress_lossless_pool",
    size = switch.group[1], xoff = switch.group[2], threshold = switch.group[3],
    queue_size = switch.queue[1], queue_threshold = switch.queue[2],
  }))))
  assert(file:flush())
  cells.bench.build(hosts, { switch = { path }, rate = switch.rate .. "Gbps", cable = switch.cable .. "m" })
  os.remove(path)
  os.remove(folder)
end

local function row(switch, what, reference, ours, cause)
  sheet.source = switch.source or EXPECTED
  sheet.row {
    ("%s: %s"):format(switch[1], what), reference = reference, ours = ours,
    must = not cause and { "in", cells.near(reference) } or nil, cause = cause,
  }
end

local function groups_of(switch, count)
  build(switch, 2 + count // 2)
  return cells.groups(count)
end

local function validate(switch)
  local groups = groups_of(switch, 1)
  local pause = cells.until_paused(groups)[1]
  row(switch, "cells at the first pause", switch.pause, pause)
  row(switch, "cells at the first drop", switch.drop, pause + cells.until_dropped(groups) + 1)

  for count, reference in pairs(switch.together or {}) do
    local counts = cells.until_paused(groups_of(switch, count))
    table.sort(counts, function(a, b) return math.abs(a - reference) > math.abs(b - reference) end)
    row(switch, ("cells at the pause of %d groups together, the furthest"):format(count), reference, counts[1])
  end
  if switch.headroom_pool then
    groups = groups_of(switch, switch.headroom_pool[1])
    for i, group in ipairs(groups) do
      local count = cells.until_paused { group }[1]
      if switch.in_turn and switch.in_turn[i] then
        row(switch, ("cells at the pause of group %d in turn"):format(i), switch.in_turn[i], count)
      end
    end
    row(switch, "cells in the headroom pool", switch.headroom_pool[2], cells.until_dropped(groups),
      switch.headroom_pool[3])
  end
  if switch.lossy_drop then
    build(switch, 2)
    row(switch, "cells at a lossy queue's first drop", switch.lossy_drop, cells.until_lossy_drop(cells.bench.lossy[1]),
      switch.lossy_miss)
  end
end

for _, switch in ipairs(switches) do
  if not only or switch[1]:lower() == only:lower() then
    validate(switch)
  end
end
sheet.show()
