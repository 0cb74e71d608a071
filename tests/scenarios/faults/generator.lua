-- fault.flood, and storms of chosen quanta.
fabric { spines = 0, hosts_per_leaf = 2, rate = "10Gbps" }

-- A frame of 1230B takes 1250B of the wire, which is 1us.
local counted = fault.flood { at = "h2", to = "h1", size = "1230B", frames = 70, rate = "50%" }
local half = wait "100us"
expect(touched(counted, half), "in", { 50, 51 })
wait "100us"
expect(counter("h1>leaf1", "rx_packets"), "==", 70)
stop(counted)

fault.flood { at = "h2", to = "h1", size = "64B", rate = "10%" }
local function share_paused(options)
  options.at = "h1"
  local storm = fault.storm(options)
  wait "100us"
  local span = wait "1024us"
  stop(storm)
  wait "100us"
  return paused("leaf1>h1", span), counter("leaf1>h1", "rx_resumes", span)
end

-- 100 quanta last 5.12us.
expect((share_paused { quanta = 100, gap = "20.48us" }), "in", "24%..26%")
expect((share_paused { quanta = 100 }), "==", "100%")
local share, resumes = share_paused { quanta = 0, gap = "10.24us" }
expect(share, "==", 0)
expect(resumes, "in", { 99, 100 })
expect(drops(), "==", 0)
