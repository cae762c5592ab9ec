// What the browser tests ask of a page. These measure what is drawn, and use none of the page's code.

/** The elements that are not hidden. @param {string} selector */
function all(selector) {
  return [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
}

/** @param {Element} element */
function middleOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** Returns where it then is. @param {Element} element */
function bringIntoView(element) {
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
  return middleOf(element);
}

/** Whether it is in the window, with nothing over it. @param {Element} element */
function isInView(element) {
  const { x, y } = middleOf(element);
  return element.contains(document.elementFromPoint(x, y));
}

/** Where the focus is, and on what. */
function focus() {
  const element = document.activeElement ?? document.body;
  const region = element.closest("header, main, aside, body");
  return element === region ? region.localName : `${region?.localName}: ${element.ariaLabel ?? element.textContent}`;
}

/** The text nodes that are drawn. */
function textNodes() {
  const nodes = all("body *").flatMap((element) => [...element.childNodes]);
  return /** @type {Text[]} */ (nodes.filter((node) => node instanceof Text && node.data.trim()));
}

/** The words that begin on one line and end on the next. */
function brokenWords() {
  const broken = [];
  for (const node of textNodes()) {
    for (const { 0: word, index } of node.data.matchAll(/\p{Letter}+/gu)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const lines = new Set([...range.getClientRects()].map(({ top }) => Math.round(top)));
      if (lines.size > 1) broken.push(word);
    }
  }
  return broken;
}

/** The texts whose contrast with their background, as WCAG 2 defines it, is under 4.5. */
function faintTexts() {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
  /** @param {string[]} colours From the bottom layer up. */
  const luminance = (colours) => {
    for (const colour of ["white", ...colours]) {
      pen.fillStyle = colour;
      pen.fillRect(0, 0, 1, 1);
    }
    const channels = [...pen.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255);
    const [red, green, blue] = channels.map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const faint = [];
  for (const node of textNodes()) {
    const parent = /** @type {Element} */ (node.parentElement);
    const backgrounds = [];
    for (let /** @type {?Element} */ element = parent; element; element = element.parentElement) {
      backgrounds.unshift(getComputedStyle(element).backgroundColor);
    }
    const { fill, color } = getComputedStyle(parent);
    const ink = parent instanceof SVGElement ? fill : color;
    const ratio = (luminance([ink]) + 0.05) / (luminance(backgrounds) + 0.05);
    if (Math.max(ratio, 1 / ratio) < 4.5) faint.push(node.data);
  }
  return faint;
}

/** The boxes among the results that hide something above or below their edges. */
function innerScrollBoxes() {
  const hides = (/** @type {Element} */ box) => getComputedStyle(box).overflowY !== "visible" && box.scrollHeight > box.clientHeight;
  return all("main *").filter(hides).map((box) => box.className);
}
