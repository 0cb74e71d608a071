// SPDX-License-Identifier: GPL-2.0-only
// Which lines are shown, and in what colour. One choice holds for every chart that has such lines.
/* exported Choice, distinctNames */
"use strict";

const PALETTE = ["#0b62a4", "#d9730d", "#1a8a4a", "#b8336a", "#6f52b5", "#0f8f96", "#8a6d1d", "#c0392b",
  "#5b7f1c", "#5470e0", "#c743d6", "#5a3210", "#123a5e", "#a89b00", "#e8657f", "#0b4f2c"];
const GOLDEN_ANGLE = 137.508;

// Past the palette, hues keep as far from all the earlier ones as they can.
const nthColour = (nth) => PALETTE[nth] || `hsl(${(nth * GOLDEN_ANGLE % 360).toFixed(1)}, 70%, ${[34, 48, 24][nth % 3]}%)`;

// A name that comes again becomes "NAME (2)", and so on.
function distinctNames(names) {
  const taken = new Set();
  return names.map((name) => {
    let own = name;
    for (let copy = 2; taken.has(own); copy++) own = `${name} (${copy})`;
    taken.add(own);
    return own;
  });
}

class Choice {
  // The lines that are shown at first get the clearest colours.
  constructor(shown) {
    this.shown = new Set(shown);
    this.colours = new Map();
    this.listeners = new Set();
    this.shown.forEach((name) => this.colourOf(name));
  }

  colourOf(name) {
    if (!this.colours.has(name)) this.colours.set(name, nthColour(this.colours.size));
    return this.colours.get(name);
  }

  // What a chart needs to know of a line.
  line(name) {
    return { name, colour: this.colourOf(name), choice: this };
  }

  set(name, shown) {
    if (shown) this.shown.add(name);
    else this.shown.delete(name);
    [...this.listeners].forEach((listener) => listener(name));
  }
}
