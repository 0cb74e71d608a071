-- SPDX-License-Identifier: GPL-2.0-only
-- The same collectives on the same fabric: how do three ways of running it compare, healthy and with a cable down?
-- These are mechanisms, not products: the second borrows from InfiniBand and the third from Ultra Ethernet.
local size = param("size", "4MiB")
local designs = {
  { "PFC, DCQCN, ECMP", {} },
  { "credits, flowlets", {
    switch = { flow_control = "credit", routing = { mode = "flowlet" } }, nic = { cc = "none" },
  } },
  { "spraying, selective repeat", {
    switch = { flow_control = "none", routing = { mode = "spray" } }, nic = { roce = { recovery = "selective" } },
  } },
}
local base = {
  leaves = 2, spines = 4, hosts_per_leaf = 4,
  switch = { routing = { converge = "200us" } }, nic = { roce = { timeout = "500us" } },
}

-- Every step of the ring crosses the spines.
local ranks = "h1,h5,h2,h6,h3,h7,h4,h8"

local rows, failures = {}, 0
for _, design in ipairs(designs) do
  for _, failed in ipairs { false, true } do
    local row = { design[1], failed and "one down" or "all up" }
    for _, op in ipairs { "allreduce", "alltoall" } do
      fabric(base, design[2], { name = ("%s; %s; %s"):format(row[1], row[2], op) })
      if failed then
        fault.down { at = "leaf1-spine1", after = "20us" }
      end
      local job = collective { op = op, ranks = ranks, size = size }
      wait(job, "1s")
      row[#row + 1], row[#row + 2] = busbw(job), retransmits(job)
      failures = failures + errors(job)
    end
    rows[#rows + 1] = row
  end
end
tabulate("Bus bandwidth", { "design", "cables", "all-reduce", "resent", "all-to-all", "resent" }, rows)
expect(failures, "==", 0, { name = "collectives that ended in an error" })
