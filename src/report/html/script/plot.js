// Plots runs against a limit, as SVG with a logarithmic vertical axis.
//
// Positions are percentages, so that a plot fits any width, and paper, without being drawn again.

/**
 * @typedef {"dot"|"ring"|"cross"} MarkSymbol
 * @typedef {object} Mark One run.
 * @property {number} x From 0 at the left to 1 at the right.
 * @property {number} value
 * @property {MarkSymbol} symbol
 * @property {string} classes These give its colour.
 * @property {string} tooltip
 * @property {Path} path
 *
 * @typedef {object} Scale
 * @property {number} step The factor between two lines of the grid.
 * @property {number} lowest The value of the lowest line that there may be.
 * @property {(value: number) => string} show
 *
 * @typedef {object} Plot
 * @property {string} title
 * @property {Scale} scale
 * @property {number[]} limits
 * @property {{line: number, x: number, text: string}[]} labels Each is at `x`, with a vertical line at `line`.
 * @property {Mark[]} marks Later ones lie on top.
 * @property {Mark[][]} [curves] The marks that a line joins.
 * @property {number} height In pixels.
 */

/** @type {Scale} */
const TIME_SCALE = { step: 10, lowest: 0.1, show: showTime };
/** @type {Scale} */
const MEMORY_SCALE = { step: 4, lowest: 64, show: showSize };

const RING = "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0";
/** @type {Record<MarkSymbol, string>} */
const OUTLINES = { dot: RING, ring: RING, cross: "M-3.5-3.5l7 7m0-7l-7 7" };
const LABEL_HEIGHT = 13;
/** Of the like marks on one spot, only the highest is drawn. A plot is this many spots across, and a spot this many pixels high. */
const SPOTS_ACROSS = 150;
const SPOT_HEIGHT = 3;

/** @param {string} tag @param {Record<string, string|number>} attributes @param {...Child} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, ...children);
}

/** @param {number} share */
function percent(share) {
  return `${round(share * 100)}%`;
}

/** @param {Plot} contents */
function plot({ title, scale, limits, labels, marks, curves = [], height }) {
  const values = [...marks.map((mark) => mark.value), ...limits];
  const smallest = least(values);
  let floor = scale.lowest;
  while (floor * scale.step <= smallest) floor *= scale.step;
  const ceiling = Math.max(greatest(values), floor * scale.step) * 1.6;
  const y = (/** @type {number} */ value) => height * (1 - Math.log(Math.max(value / floor, 1)) / Math.log(ceiling / floor));

  const description = `${title}: at most ${scale.show(greatest(marks.map((mark) => mark.value)))}`;
  const picture = svg("svg", { height, role: "img", "aria-label": description });
  /** @type {number[]} */
  const labelled = [];
  /** A line across the plot, under the earlier ones. It has its value, unless that would cover another.
   * @param {number} value @param {string} classes */
  const rule = (value, classes) => {
    const at = y(value);
    picture.prepend(svg("line", { class: classes, x2: "100%", y1: at, y2: at }));
    if (labelled.some((other) => Math.abs(other - at) < LABEL_HEIGHT)) return;
    labelled.push(at);
    picture.append(svg("text", { class: classes, x: -8, y: at + 4, "text-anchor": "end" }, scale.show(value)));
  };
  for (const limit of new Set(limits)) rule(limit, "limit");
  for (let value = floor; value < ceiling; value *= scale.step) rule(value, "rule");
  for (const { line, x, text } of labels) {
    picture.append(svg("line", { class: "rule", x1: percent(line), x2: percent(line), y2: height }));
    picture.append(svg("text", { x: percent(x), y: height + 16, "text-anchor": "middle" }, text));
  }
  for (const curve of curves) {
    curve.slice(1).forEach((to, index) => {
      const from = curve[index];
      const ends = { x1: percent(from.x), y1: y(from.value), x2: percent(to.x), y2: y(to.value) };
      picture.append(svg("line", { class: `curve ${to.classes}`, ...ends }));
    });
  }
  for (const mark of thinned(marks, y)) {
    const place = { x: percent(mark.x), y: round(y(mark.value)), "data-path": pathKey(mark.path) };
    const outline = svg("path", { d: OUTLINES[mark.symbol] });
    picture.append(svg("svg", { class: `mark ${mark.symbol} ${mark.classes}`, ...place }, svg("title", {}, mark.tooltip), outline));
  }
  return make("figure", "", make("figcaption", "faint", title), make("div", "plot", picture));
}

/** The marks that can be told apart. @param {Mark[]} marks @param {(value: number) => number} y */
function thinned(marks, y) {
  /** @type {Map<string, Mark>} */
  const bySpot = new Map();
  for (const mark of marks) {
    const spot = [mark.symbol, mark.classes, Math.round(mark.x * SPOTS_ACROSS), Math.round(y(mark.value) / SPOT_HEIGHT)].join();
    const rival = bySpot.get(spot);
    if (!rival || rival.value < mark.value) bySpot.set(spot, mark);
  }
  return bySpot.values();
}

/** Says what each kind of mark stands for. @param {[symbol: MarkSymbol, classes: string, meaning: string][]} entries */
function plotLegend(entries) {
  return make("p", "title faint", entries.map(([symbol, classes, meaning]) => {
    const frame = { class: `mark ${symbol} ${classes}`, width: 14, height: 10, viewBox: "-5 -5 14 10" };
    return make("span", "", svg("svg", frame, svg("path", { d: OUTLINES[symbol] })), meaning);
  }));
}

