// The elements that select a result, and how the keyboard moves between them.
//
// Each has its result's path in `data-path`. Those within an element of the class `grid` make one
// stop for the Tab key, and the arrow keys move among them.

/** @param {Path} path */
function pathKey(path) {
  return JSON.stringify(path);
}

/** A button that shows a result in the panel. @param {Path} path @param {string} classes @param {...Child} children */
function trigger(path, classes, ...children) {
  const button = make("button", classes, ...children);
  button.dataset.path = pathKey(path);
  return button;
}

/** A square with a letter in it. @param {Path} path @param {string} classes @param {string} letter @param {string} label */
function square(path, classes, letter, label) {
  const button = trigger(path, `cell ${classes}`, letter);
  button.title = label;
  button.ariaLabel = label;
  return button;
}

/** Whether the selection is `path`, or lies within it. @param {Path} path */
function isSelected(path) {
  return path.every((name, index) => name === state.selection[index]);
}

/** Marks the selected result, and all that it lies within, such as its student. */
function markSelection() {
  const keys = state.selection.map((_, index) => pathKey(state.selection.slice(0, index + 1)));
  for (const element of pickAll(document, "[data-path]")) {
    const current = keys.includes(element.dataset.path ?? "") ? "true" : null;
    if (element.ariaCurrent !== current) element.ariaCurrent = current;
  }
  for (const grid of pickAll(document, ".grid")) {
    const buttons = pickAll(grid, "button[data-path]");
    const stop = buttons.findLast((button) => button.ariaCurrent) ?? buttons[0];
    for (const button of buttons) {
      const tabIndex = button === stop ? 0 : -1;
      if (button.tabIndex !== tabIndex) button.tabIndex = tabIndex;
    }
  }
}

/** The button among the results that stands for the selection most closely. @returns {HTMLElement|undefined} */
function selectedButton() {
  const marked = pickAll(pick("main"), "button[data-path][aria-current]");
  return marked.find((button) => button.dataset.path === pathKey(state.selection)) ?? marked[0];
}

/** The button that `key` leads to. It is `from` at the edge of a grid. @param {HTMLElement} from @param {string} key */
function neighbour(from, key) {
  const grid = from.closest(".grid");
  if (!grid || !from.dataset.path) return undefined;
  const buttons = pickAll(grid, "button[data-path]");
  const index = buttons.indexOf(from);
  switch (key) {
    case "ArrowLeft": return buttons[index - 1] ?? from;
    case "ArrowRight": return buttons[index + 1] ?? from;
    case "ArrowUp": return nearestInNextLine(from, buttons, -1);
    case "ArrowDown": return nearestInNextLine(from, buttons, 1);
    case "Home": return buttons[0];
    case "End": return buttons.at(-1);
    default: return undefined;
  }
}

/** Rows fold on a narrow screen, so this goes by where the buttons are. @param {HTMLElement} from
 * @param {HTMLElement[]} buttons @param {1|-1} direction */
function nearestInNextLine(from, buttons, direction) {
  const origin = from.getBoundingClientRect();
  const beyond = [];
  for (const button of buttons) {
    const box = button.getBoundingClientRect();
    const gap = direction > 0 ? box.top - origin.bottom : origin.top - box.bottom;
    if (gap > -1) beyond.push({ button, gap, farEdge: gap + box.height, aside: Math.abs(box.left - origin.left) });
  }
  const endOfLine = least(beyond.map(({ farEdge }) => farEdge));
  const line = beyond.filter(({ gap }) => gap < endOfLine - 1);
  line.sort((one, other) => one.aside - other.aside);
  return line[0]?.button ?? from;
}

/** Replaces what `region` holds. The focus stays with the like of the element that had it.
 * @param {HTMLElement} region @param {...(Child|Child[])} children */
function refill(region, ...children) {
  const identity = (/** @type {HTMLElement} */ element) => element.dataset.id ?? element.dataset.path;
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const hadFocus = region.contains(focused);
  fill(region, ...children);
  if (!hadFocus) return;
  const heir = pickAll(region, "button").find((button) => identity(button) === identity(focused));
  (heir ?? region).focus();
}

