// SPDX-License-Identifier: GPL-2.0-only
// Charts with a legend of switches, and stacks of them on one time axis.
/* global Dygraph, amount, el, peak */
/* exported PALETTE, TOTAL_COLOUR, colourOf, Chart, TimeStack, compareLabs */
"use strict";

const PALETTE = ["#0b62a4", "#d9730d", "#1a8a4a", "#b8336a", "#6f52b5", "#0f8f96", "#8a6d1d", "#c0392b",
  "#5b7f1c", "#5470e0"];
const TOTAL_COLOUR = "#555";
const AXIS_WIDTH = 68;

// The same name has the same colour in every chart of a page.
const colourOf = (() => {
  const kinds = { ports: new Map(), flows: new Map() };
  return (kind, name) => {
    const given = kinds[kind];
    if (!given.has(name)) given.set(name, PALETTE[given.size % PALETTE.length]);
    return given.get(name);
  };
})();

function drawLevels(context, area, graph, levels, unit) {
  const top = graph.yAxisRange()[1];
  const label = (level) => `${level.name} ${amount(level.value, unit)}`;
  const write = (text, x, y) => {
    context.strokeStyle = "#fff";
    context.lineWidth = 3;
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  };
  let lastY = Infinity;
  let right = area.x + area.w - 4;
  context.save();
  context.font = "11px system-ui, sans-serif";
  context.textAlign = "right";
  for (const level of [...levels].sort((a, b) => a.value - b.value)) {
    const above = level.value > top;
    const y = above ? area.y : graph.toDomYCoord(level.value);
    const text = above ? `↑ ${label(level)}` : label(level);
    const textY = Math.max(y - 4, area.y + 11);
    context.fillStyle = context.strokeStyle = level.colour;
    context.lineWidth = 1;
    context.setLineDash([5, 4]);
    if (!above) context.stroke(new Path2D(`M${area.x} ${y}h${area.w}`));
    context.setLineDash([]);
    if (lastY - textY > 12) right = area.x + area.w - 4;
    write(text, right, textY);
    right -= context.measureText(text).width + 12;
    lastY = textY;
  }
  context.restore();
}

// spec: title, unit, lines ({ name, colour, shown }), rows (x, then a value a line), and
// optionally levels() for horizontal marks, underlay() and dygraphs' options.
class Chart {
  constructor(parent, spec) {
    this.spec = spec;
    this.readouts = spec.lines.map(() => el("b", {}));
    this.when = el("span", { class: "muted" });
    this.plot = el("div", { class: "plot", style: `height:${spec.height || 120}px` });
    this.figure = el("figure", { "data-chart": spec.id },
      el("figcaption", {}, spec.title, " ", this.when), this.plot, this.legend());
    parent.append(this.figure);
    // Dygraphs writes labels as HTML, so it is given numbers and never a name.
    this.graph = this.plot.graph = new Dygraph(this.plot, spec.rows, {
      labels: ["x", ...spec.lines.map((line, index) => `y${index}`)],
      colors: spec.lines.map((line) => line.colour),
      visibility: spec.lines.map((line) => line.shown),
      valueRange: this.valueRange(),
      legend: "never",
      strokeWidth: 1.4,
      gridLineColor: "#e3e3e3",
      axisLineColor: "#999",
      axisLabelFontSize: 11,
      highlightCircleSize: 2.5,
      underlayCallback: spec.underlay,
      highlightCallback: (event, x, points, row) => this.read(row),
      unhighlightCallback: () => this.read(),
      plugins: [{ activate: () => ({ didDrawChart: (event) => this.drawOver(event.dygraph) }) }],
      ...spec.options,
      axes: {
        x: spec.xAxis,
        y: {
          axisLabelWidth: AXIS_WIDTH - 6,
          pixelsPerLabel: 24,
          axisLabelFormatter: (value) => amount(value, spec.unit, 4),
        },
      },
    });
  }

  levels() {
    return this.spec.levels ? this.spec.levels(this.spec.lines.filter((line) => line.shown)) : [];
  }

  drawOver(graph) {
    drawLevels(graph.hidden_ctx_, graph.getArea(), graph, this.levels(), this.spec.unit);
  }

  // Levels stretch the axis only so far that the lines stay readable.
  valueRange() {
    const values = this.spec.rows
      .flatMap((row) => row.slice(1).filter((value, index) => this.spec.lines[index].shown))
      .flat();
    const highest = peak(values);
    const lowest = -peak(values.map((value) => -value));
    const near = this.levels().map((level) => level.value).filter((value) => value <= 4 * highest);
    return [lowest * 1.12, Math.max(highest, ...near) * 1.12 || (this.spec.unit === "share" ? 1 : 10)];
  }

  legend() {
    const chip = (line, index) => el("label", { style: `--line:${line.colour}` },
      el("input", {
        type: "checkbox",
        value: index,
        checked: line.shown,
        change: (event) => this.show(index, event.target.checked),
      }), line.name, " ", this.readouts[index]);
    const chips = (shown) => this.spec.lines.map((line, i) => line.shown === shown && chip(line, i));
    const hidden = chips(false).filter(Boolean);
    const more = hidden.length > 0 &&
      el("details", {}, el("summary", {}, `${hidden.length} more`), hidden);
    return el("div", { class: "legend" }, chips(true), more);
  }

  show(index, shown) {
    this.spec.lines[index].shown = shown;
    this.graph.updateOptions({
      visibility: this.spec.lines.map((line) => line.shown),
      valueRange: this.valueRange(),
    });
  }

  read(row) {
    const values = this.spec.rows[row];
    this.when.textContent = values ? `at ${this.spec.xText(values[0])}` : "";
    this.readouts.forEach((readout, index) => {
      const value = values && this.spec.lines[index].shown ? values[index + 1] : null;
      readout.textContent = amount(Array.isArray(value) ? value[1] : value, this.spec.unit);
    });
  }
}

// Rows for lines ({ step, values, end }) that may differ in step and length. A line holds each
// value until its next step, and its last until its end.
function stepRows(lines) {
  const times = new Set(lines.flatMap((line) => [...line.values.map((v, i) => i * line.step), line.end]));
  const at = (line, time) => (time > line.end
    ? null
    : line.values[Math.min(Math.floor(time / line.step), line.values.length - 1)]);
  return [...times].sort((a, b) => a - b).map((time) => [time, ...lines.map((line) => at(line, time))]);
}

// Charts that zoom together. Listeners hear of every redraw.
class TimeStack {
  constructor(parent, end) {
    this.end = end;
    this.window = [0, end];
    this.charts = [];
    this.listeners = [];
    this.onPick = () => {};
    this.element = el("div", { class: "stack" });
    this.reset = el("button", { class: "reset", disabled: "", click: () => this.zoom([0, end]) },
      "Show all");
    this.tools = el("p", { class: "tools" }, this.reset,
      el("span", { class: "muted" }, "Drag to zoom, shift-drag to pan, double-click to show all."));
    parent.append(this.tools, this.element);
  }

  add(spec) {
    const xText = (time) => amount(time, "ns", 6);
    this.charts.push(new Chart(this.element, {
      ...spec,
      rows: stepRows(spec.lines),
      xText,
      xAxis: { axisLabelFormatter: xText, axisLabelWidth: 70, pixelsPerLabel: 80 },
      options: {
        stepPlot: true,
        panEdgeFraction: 1e-6,
        drawCallback: (graph, first) => first || this.follow(graph),
        clickCallback: (event, time) => this.onPick(time),
      },
    }));
  }

  follow(leader) {
    if (!this.zooming) this.zoom(leader.xAxisRange());
  }

  zoom(range) {
    this.zooming = true;
    this.window = range;
    for (const chart of this.charts)
      chart.graph.updateOptions({ dateWindow: range, valueRange: chart.valueRange() });
    this.zooming = false;
    this.reset.disabled = range[0] <= 0 && range[1] >= this.end;
    this.listeners.forEach((listener) => listener());
  }

  // Pixels from the stack's left edge, or null for a time that is out of view.
  xOf(time) {
    const inView = this.charts.length > 0 && time >= this.window[0] && time <= this.window[1];
    return inView ? this.charts[0].graph.toDomXCoord(time) : null;
  }

  destroy() {
    this.charts.forEach((chart) => chart.graph.destroy());
  }
}

const TOTALS = [
  ["queue", "B", "Deepest queue"],
  ["goodput", "bps", "Goodput of all flows"],
  ["paused", "share", "Most paused port"],
  ["drops", "count", "Drops a step"],
];

// Lays whole labs ({ name, lab }) over one another.
function compareLabs(parent, entries) {
  const drawn = entries.filter((entry) => entry.lab && entry.lab.series);
  if (drawn.length < 2) return;
  const section = el("section", { id: "overlay" }, el("h2", {}, "Side by side"));
  parent.append(section);
  const stack = new TimeStack(section, peak(drawn.map((entry) => entry.lab.duration)));
  for (const [id, unit, title] of TOTALS) {
    const lines = drawn.map(({ name, lab }, index) => ({
      name,
      colour: PALETTE[index % PALETTE.length],
      shown: index < PALETTE.length,
      step: lab.series.total.step,
      values: lab.series.total[id] || [0],
      end: lab.duration,
    }));
    if (lines.some((line) => peak(line.values) > 0)) stack.add({ id, unit, title, lines });
  }
}
