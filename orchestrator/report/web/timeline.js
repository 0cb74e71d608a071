// SPDX-License-Identifier: GPL-2.0-only
// One lab's charts, with its faults and events on their time axis.
/* global TOTAL_COLOUR, TimeStack, amount, colourOf, download, el, peak */
/* exported EVENT_STYLES, drawTimeline */
"use strict";

const SHOWN_PORTS = 4;
const SHOWN_FLOWS = 8;
const SHOWN_JOBS = 3;
const SMOOTHED_STEPS = 8;

// The rows of qdisc/uapi/roce_counters.h. none is said in place of a chart with nothing on it.
const CHANNELS = JSON.parse(document.getElementById("channels").textContent).sort((a, b) => a.place - b.place);
// The first charts are the tallest.
const HEIGHTS = [210, 160];

// ends names the kind that closes the stretch which an event opens.
const EVENT_STYLES = {
  deadlock: { colour: "#b0008c", ends: "deadlock_end" },
  deadlock_end: { colour: "#b0008c" },
  link_down: { colour: "#c62828", ends: "link_up" },
  link_up: { colour: "#c62828" },
  fault_start: { colour: "#c62828", ends: "fault_end" },
  fault_end: { colour: "#c62828" },
  error: { colour: "#c62828" },
  watchdog_trip: { colour: "#b36b00" },
  watchdog_restore: { colour: "#b36b00" },
  routes: { colour: "#0b62a4" },
  set: { colour: "#0b62a4" },
};
const EVENT_ROWS = 4;

// The priority of the queue that matters most goes without saying.
function portLabel(port, series) {
  return port.priority === series.ports[0].priority ? port.name : `${port.name}#${port.priority}`;
}

function linesOf(channel, lab) {
  const series = lab.series;
  const line = (source, name, colour, shown) => (
    { name, colour, shown, source, step: source.step, values: source[channel.id], end: lab.duration });
  const has = (source) => source[channel.id];
  const members = series[channel.of].filter(has);
  // A job that is all the traffic is the total already.
  const sums = series.jobs.filter((job) => has(job) && String(has(job)) !== String(has(series.total)));
  const room = channel.of === "ports" ? SHOWN_PORTS : SHOWN_FLOWS;
  const named = members.map((member, index) => (
    { member, name: channel.of === "ports" ? portLabel(member, series) : member.name, shown: index < room }));
  if (channel.of === "flows") named.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const lines = [
    ...named.map(({ member, name, shown }) => line(member, name, colourOf(channel.of, name), shown)),
    ...sums.map((job, index) => line(job, job.name, colourOf(channel.of, job.name), index < SHOWN_JOBS)),
  ];
  if (has(series.total) && (members.length !== 1 || series[`${channel.of}_left_out`] > 0)) {
    const highest = channel.unit === "B" || channel.unit === "share";
    // A sum far above its parts would flatten them.
    const dwarfs = peak(series.total[channel.id]) > 12 * peak(members.map((each) => peak(has(each))));
    lines.unshift(line(series.total, highest ? "highest of all" : `all ${channel.of}`, TOTAL_COLOUR,
      lines.length === 0 || (!highest && !dwarfs)));
  }
  return lines;
}

// Of the first port shown that has any.
function thresholds(lines) {
  const port = lines.map((line) => line.source).find((each) => each.kmin || each.pause_threshold) || {};
  return [
    { name: "Kmin", value: port.kmin, colour: "#8a6d1d" },
    { name: "Kmax", value: port.kmax, colour: "#b35400" },
    { name: "Pause threshold, for each sender,", value: port.pause_threshold, colour: "#4338ca" },
  ].filter((level) => level.value);
}

function stretchesOf(events, end) {
  return events.flatMap((event, index) => {
    const style = EVENT_STYLES[event.kind];
    if (!style || !style.ends) return [];
    const closing = events.slice(index + 1).find((later) => (
      later.kind === style.ends && later.place === event.place));
    return [{ from: event.at, to: closing ? closing.at : end, colour: style.colour }];
  });
}

function eventUnderlay(events, end) {
  const stretches = stretchesOf(events, end);
  return (context, area, graph) => {
    context.save();
    context.clip(new Path2D(`M${area.x} ${area.y}h${area.w}v${area.h}h${-area.w}z`));
    context.globalAlpha = 0.04;
    // One path a colour, so that stretches which overlap are no darker.
    for (const colour of new Set(stretches.map((stretch) => stretch.colour))) {
      context.beginPath();
      for (const { from, to } of stretches.filter((stretch) => stretch.colour === colour)) {
        const left = graph.toDomXCoord(from);
        context.rect(left, area.y, graph.toDomXCoord(to) - left, area.h);
      }
      context.fillStyle = colour;
      context.fill();
    }
    context.globalAlpha = 0.45;
    for (const event of events.filter((each) => EVENT_STYLES[each.kind])) {
      context.fillStyle = EVENT_STYLES[event.kind].colour;
      context.fillRect(graph.toDomXCoord(event.at), area.y, 1, area.h);
    }
    context.restore();
  };
}

// Every event gets a tick, and as many as fit get their words, the weightiest first. Of the
// first marks, pauses and drops at each port, the earliest speaks for the rest.
function drawEventStrip(strip, stack, events) {
  const weight = (event) => Object.keys(EVENT_STYLES).reverse().indexOf(event.kind);
  const rows = Array.from({ length: EVENT_ROWS }, () => []);
  const marks = [];
  const told = new Set();
  for (const event of [...events].sort((a, b) => weight(b) - weight(a))) {
    const x = stack.xOf(event.at);
    if (x === null) continue;
    const colour = (EVENT_STYLES[event.kind] || { colour: "#777" }).colour;
    const title = `${amount(event.at, "ns", 6)}: ${event.text}`;
    const width = Math.min(event.text.length * 6.4 + 10, 400);
    const flipped = x + width > strip.clientWidth;
    const left = flipped ? x - width : x;
    const row = rows.findIndex((taken) => taken.every(([a, b]) => left + width < a || left > b));
    marks.push(el("i", { title, style: `left:${x}px;color:${colour}` }));
    if (row < 0 || (event.kind.startsWith("first_") && told.has(event.kind))) continue;
    told.add(event.kind);
    rows[row].push([left, left + width]);
    marks.push(el("span", {
      title,
      class: flipped && "flipped",
      style: `left:${left}px;width:${width}px;bottom:${8 + row * 15}px;color:${colour}`,
    }, event.text));
  }
  strip.style.height = `${10 + 15 * rows.filter((taken) => taken.length > 0).length}px`;
  strip.replaceChildren(...marks);
}

// One row a value, as `rocelab report --series` writes them.
function seriesRows(lab, number) {
  const rows = [["lab", "kind", "name", "series", "unit", "time (ns)", "value"]];
  const { total, ports, jobs, flows } = lab.series;
  for (const [kind, sources] of [["total", [total]], ["port", ports], ["job", jobs], ["flow", flows]])
    for (const source of sources) {
      const name = kind === "port" ? `${source.name}#${source.priority}` : source.name || "";
      for (const id of Object.keys(source).filter((key) => Array.isArray(source[key]))) {
        const unit = CHANNELS.find((channel) => channel.id === id).unit;
        source[id].forEach((value, i) => rows.push([number, kind, name, id, unit, i * source.step, value]));
      }
    }
  return rows;
}

function smooth(stack, wanted) {
  for (const chart of stack.charts.filter((each) => each.spec.id !== "queue"))
    chart.graph.updateOptions({ rollPeriod: wanted ? SMOOTHED_STEPS : 1 });
}

function drawTimeline(parent, lab, number, events) {
  const stack = new TimeStack(parent, lab.duration);
  const strip = el("div", { class: "events" });
  const underlay = eventUnderlay(events, lab.duration);
  const step = amount(lab.series.total.step, "ns");
  const quiet = [];
  stack.element.append(strip);
  stack.tools.append(el("label", { title: `Average ${SMOOTHED_STEPS} steps, in all charts but the queue's` },
    el("input", { type: "checkbox", change: (event) => smooth(stack, event.target.checked) }), " Smooth"));
  stack.tools.append(el("button", {
    class: "export",
    click: () => download("series.csv", seriesRows(lab, number)),
  }, "Series as CSV"));
  for (const channel of CHANNELS) {
    const lines = linesOf(channel, lab);
    const how = { count: `in each ${step}`, B: `peak of each ${step}` }[channel.unit];
    const title = how ? `${channel.title}, ${how}` : channel.title;
    const levels = channel.id === "queue" ? thresholds : undefined;
    if (lines.length > 0) stack.add({ ...channel, height: HEIGHTS[channel.place - 1], title, lines, underlay, levels });
    else if (channel.none) quiet.push(channel.none);
  }
  const { ports_left_out: ports, flows_left_out: flows } = lab.series;
  if (ports) quiet.push(`${ports} quieter queues are only in the totals and the drawing.`);
  if (flows) quiet.push(`${flows} flows between the slowest and the fastest are only in the totals.`);
  parent.append(el("p", { class: "muted" }, quiet.join(" ")));
  stack.listeners.push(() => drawEventStrip(strip, stack, events));
  drawEventStrip(strip, stack, events);
  return stack;
}
