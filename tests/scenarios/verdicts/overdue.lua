-- SPDX-License-Identifier: GPL-2.0-only
-- Work that does not finish counts with its age so far, for every transport and verb, or leaves no data.
local function storm(options, healthy_for)
  fabric { leaves = 2, spines = 1, hosts_per_leaf = 2, rate = "10Gbps" }
  options.from, options.to, options.dscp = "h1", "h3", 26
  local job = flow(options)
  local healthy = wait(healthy_for or "1ms")
  local cause = fault.storm { at = "h3" }
  wait "20ms"
  return job, healthy, cause
end

-- Messages are due every 100us. Ten were done, and 200 are from 0.1ms to 20ms overdue.
for _, options in ipairs { { op = "write" }, { op = "read" }, { op = "send", qps = 2 }, { transport = "tcp" } } do
  options.message, options.every = "4KB", "100us"
  local job, healthy = storm(options)
  expect(latency(job, healthy).max, "<", "50us")
  expect(latency(job).max, "==", "20ms")
  expect(latency(job).p50, "in", "9.4ms..9.7ms")
  expect(latency(job).min, "==", latency(job, healthy).min)
  stop(job)
  wait "1ms"
  expect(latency(job).max, "==", "20ms", { name = "stopping forgives nothing" })
end

-- Back to back, only the wait is known. It is not forgotten when the storm is over.
for _, options in ipairs { { op = "write" }, { op = "read" }, { rate = "1Gbps" }, { transport = "tcp" } } do
  options.message = "4KB"
  local job, _, cause = storm(options, "3ms")
  expect(latency(job).max, "in", "19ms..23ms")
  expect(latency(job).p99.known, "==", false)
  stop(cause)
  wait "5ms"
  expect(latency(job).max, "in", "19ms..28ms")
  expect(latency(job).p99.known, "==", true)
end

-- A transfer of 1000B arrives about every 8us. The oldest that is unfinished came just before or after the storm began.
local load, healthy = storm { sizes = "one-size.txt", load = "1Gbps" }
expect(duration(load, healthy).max, "<", "50us")
expect(duration(load).max, "in", "19.9ms..20.1ms")
expect(duration(load).p50, "in", "8.5ms..10.5ms")
local row = completion_times(load)[1]
expect(row.unfinished, "in", "2300..2700")
expect(row.max, "==", duration(load).max)
expect(completion_times(load, healthy)[1].unfinished, "<", 5)

-- A rank dies in the third round. Two rounds took T each, and the third has taken the rest of the time.
fabric {}
local ring = collective { op = "allreduce", ranks = "h1..h8", size = "1MB", rounds = 5 }
local two_rounds = wait "300us"
fault.down { at = "h3" }
wait "10ms"
local moved = quantity "1MB" * 2 * 7 / 8
expect(busbw(ring, two_rounds), ">", "90Gbps")
expect(busbw(ring) / (moved * 3 / now()), "in", "0.999..1.001")
expect(busbw(ring).min, "<", moved / "10ms")
expect(busbw(ring).p50.known, "==", false)
wait(ring)
expect(errors(ring), "==", 1)
expect(busbw(ring).known, "==", false)

-- One pair of two fails. The other must not speak for both, then or later.
fabric { leaves = 1, spines = 0, hosts_per_leaf = 3, nic = { roce = { timeout = "100us" } } }
local pair = flow { from = "h1", to = "h2,h3", message = "4KB", every = "10us" }
local before = wait "1ms"
fault.down { at = "h3" }
wait "2ms"
local after = wait "2ms"
expect(errors(pair), "==", 1)
expect(latency(pair, before).max, "<", "5us")
expect(latency(pair).max.known or latency(pair, after).max.known or fairness(pair, after).known, "==", false)
expect(stall(pair, after), "in", "4ms..4.02ms")

-- A stall at the very start is one too.
fabric { leaves = 1, spines = 0, hosts_per_leaf = 2 }
fault.storm { at = "h2", lasting = "3ms" }
local late = flow { from = "h1", to = "h2", size = "1MB", after = "1ms" }
wait(late)
expect(stall(late), "in", "2ms..2.01ms")
