// Makes elements, and shows numbers. Users' text enters the page only through `fill` and attribute
// values, so it is never read as markup.

/**
 * @typedef {Node|string|false|null|undefined} Child What is not a node or a string is left out.
 * @typedef {"AC"|"WA"|"TLE"|"MLE"|"OLE"|"RE"|"CE"|"JE"|"SKIP"} Verdict
 */

/** @type {Record<Verdict, string>} */
const MEANINGS = {
  AC: "accepted",
  WA: "wrong answer",
  TLE: "time limit exceeded",
  MLE: "memory limit exceeded",
  OLE: "output limit exceeded",
  RE: "run-time error",
  CE: "does not compile",
  JE: "judge error",
  SKIP: "not run",
};

/** An element of the frame. @param {string} selector */
function pick(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {ParentNode} parent @param {string} selector */
function pickAll(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** @param {string} tag @param {string} classes @param {...(Child|Child[])} children */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  return fill(element, ...children);
}

/** @template {Element} E @param {E} element @param {...(Child|Child[])} children */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

/** A name or a path, which may break after a `/` or a `_`, and so need not break in a word. @param {string} text */
function breakable(text) {
  const pieces = text.split(/(?<=[/_])/);
  return make("span", "", pieces.flatMap((piece, index) => [index > 0 && make("wbr", ""), piece]));
}

/** A `tone` is the class that gives a colour, such as `bad` or `TLE`. @param {string} tone @param {string} text */
function note(tone, text) {
  return make("p", `note ${tone}`, breakable(text));
}

/** @param {string} tone @param {string} text */
function badge(tone, text) {
  return make("span", `badge ${tone}`, text);
}

/** @param {string} classes @param {string} letter @param {string} meaning */
function legendSquare(classes, letter, meaning) {
  return make("span", "", make("span", `cell ${classes}`, letter), ` ${meaning}`);
}

/** @param {string} name @param {string} facts @param {...(Child|Child[])} children */
function section(name, facts, ...children) {
  const title = make("div", "title", make("h2", "", breakable(name)), make("span", "faint", facts));
  return make("section", "", title, ...children);
}

/** A bar that is divided in proportion to the counts. @param {[tone: string, count: number][]} shares */
function bar(shares) {
  const whole = make("div", "bar");
  for (const [tone, count] of shares) {
    if (count > 0) whole.appendChild(make("i", tone)).style.flex = String(count);
  }
  return whole;
}

/** @param {number} value */
function round(value, decimals = 2) {
  return String(Number(value.toFixed(decimals)));
}

/** @param {number} ms */
function showTime(ms) {
  return ms < 1000 ? `${round(ms, ms < 10 ? 1 : 0)} ms` : `${round(ms / 1000)} s`;
}

/** @param {number} kib */
function showSize(kib) {
  return kib < 1024 ? `${round(kib, 0)} KiB` : `${round(kib / 1024, 1)} MiB`;
}

/** `Math.max` takes only so many arguments. @param {number[]} values */
function greatest(values) {
  return values.reduce((most, value) => Math.max(most, value), -Infinity);
}

/** @param {number[]} values */
function least(values) {
  return values.reduce((fewest, value) => Math.min(fewest, value), Infinity);
}

