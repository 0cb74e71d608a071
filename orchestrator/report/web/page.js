// SPDX-License-Identifier: GPL-2.0-only
// Elements, units and CSV. Text from a result only ever becomes a text node or an attribute.
/* exported el, table, amount, peak, download, pageData */
"use strict";

const SVG_TAGS = new Set(["svg", "g", "line", "rect", "circle", "path", "text", "title"]);

// An attribute that is a function is a listener; one that is false or undefined is left out.
function el(tag, attributes, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  // After Back, a browser would restore a control's last state, and not what that state drew.
  if (tag === "select" || tag === "input") node.setAttribute("autocomplete", "off");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) node.append(child);
  return node;
}

function table(head, rows) {
  const row = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, row("th", head), rows.map((cells) => row("td", cells)));
}

const UNITS = {
  ns: [[1e9, "s"], [1e6, "ms"], [1e3, "us"], [1, "ns"]],
  B: [[1e9, "GB"], [1e6, "MB"], [1e3, "KB"], [1, "B"]],
  bps: [[1e12, "Tbps"], [1e9, "Gbps"], [1e6, "Mbps"], [1e3, "Kbps"], [1, "bps"]],
  m: [[1e3, "km"], [1, "m"]],
  share: [[0.01, "%"]],
  "/s": [[1e9, "G/s"], [1e6, "M/s"], [1e3, "K/s"], [1, "/s"]],
};

function amount(value, unit, digits = 3) {
  if (typeof value !== "number") return value === null || value === undefined ? "" : String(value);
  if (value === 0) return "0";
  // A size that was chosen in powers of two reads best in them.
  if (unit === "B" && digits > 6 && value % 1024 === 0 && value % 1000 !== 0)
    return value % 2 ** 20 === 0 ? `${value / 2 ** 20}MiB` : `${value / 1024}KiB`;
  const scales = UNITS[unit] || [[1, ""]];
  if (!UNITS[unit] && Number.isInteger(value)) return String(value);
  const [size, suffix] = scales.find(([least]) => Math.abs(value) >= least) || scales.at(-1);
  return Number((value / size).toPrecision(digits)) + suffix;
}

const peak = (values) => (values || []).reduce((most, value) => Math.max(most, value || 0), 0);

// A leading apostrophe keeps a spreadsheet from taking text for a formula.
function csvField(value) {
  if (typeof value === "number") return String(value);
  const text = /^ *[=+\-@\t\r\n]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function download(name, rows) {
  const text = rows.map((row) => row.map(csvField).join(",") + "\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  el("a", { href, download: name }).click();
}

const pageData = () => JSON.parse(document.getElementById("data").textContent);
