// Starts the page, and keeps the results, the panel, the controls and the address in step with `state`.

/**
 * @typedef {object} Shown A result that the search and the filter leave.
 * @property {Path} path
 * @property {number} rank How soon a reader wants to see it: `FINDING`, `NOTABLE` or `ORDINARY`.
 *
 * @typedef {object} View What one kind of report adds to the page.
 * @property {string[]} pathFields What the address calls each name in a path.
 * @property {string[]} filters The values of `state.filter` besides `all`.
 * @property {Child[]} legend
 * @property {() => Child[]} sections What the search and the filter leave.
 * @property {() => Shown[]} shown The results in those sections, on all of their pages.
 * @property {(path: Path) => Description|undefined} describe
 *
 * @typedef {{errors: string[], warnings: string[], skipped: string[]}} Notes
 */

/** A finding is a reason why the report fails. */
const FINDING = 0;
const NOTABLE = 1;
const ORDINARY = 2;

/** @type {{command: string, outcome: string, tone: string, summary: string, notes: Notes, results: any}} */
const report = JSON.parse(pick("#data").textContent ?? "");
const searchBox = /** @type {HTMLInputElement} */ (pick("#search"));

/** @type {View} */
let view;
let isPrinting = false;
/** The button among the results that was used last. It gets the focus back from the panel. @type {HTMLElement|undefined} */
let lastTrigger;

function drawResults() {
  const { errors, warnings, skipped } = report.notes;
  /** @type {[string, string][]} */
  const notes = [];
  for (const text of errors) notes.push(["bad", `error: ${text}`]);
  for (const text of warnings) notes.push(["caution", `warning: ${text}`]);
  for (const text of skipped) notes.push(["plain", `skipped: ${text}`]);
  const sections = view.sections().filter(Boolean);
  refill(pick("main"),
    notes.length > 0 && make("section", "", pagedNotes("notes", "notes", notes)),
    sections.length > 0 ? sections : make("section", "faint", "No results to show."),
    isPrinting && printedFindings());
}

/** Nobody can select on paper, so it gets the details of every finding. The panel follows them. */
function printedFindings() {
  const findings = view.shown().filter(({ path, rank }) => rank === FINDING && !isSelected(path));
  return findings.map(({ path }) => make("section", "explanation", explanation(path)));
}

function redraw() {
  drawResults();
  drawPanel();
  markSelection();
}

/** Shows a result in the panel, or closes the panel if `path` is empty. @param {Path} path */
function showSelection(path) {
  const panel = pick("aside");
  const hadFocus = panel.contains(document.activeElement);
  const returnTo = lastTrigger?.isConnected ? lastTrigger : selectedButton();
  state.selection = path;
  drawPanel();
  if (!hadFocus) panel.scrollTop = 0;
  markSelection();
  if (hadFocus && panel.hidden) (returnTo ?? pick("main")).focus();
}

/** @param {Path} path */
function select(path) {
  showSelection(path);
  writeAddress();
}

/** Selects the result that `element` stands for. @param {HTMLElement} element */
function activate(element) {
  const isAmongResults = element.matches("main button");
  if (isAmongResults) lastTrigger = element;
  select(JSON.parse(element.dataset.path ?? "[]"));
  // The panel may have opened over it.
  if (isAmongResults) element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The result to show in place of one that the search has hidden, from the same problem if possible. @param {Shown[]} shown */
function bestOf(shown) {
  const nearby = shown.filter(({ path }) => path[0] === state.selection[0]);
  const candidates = nearby.length > 0 ? nearby : shown;
  const bestRank = least(candidates.map(({ rank }) => rank));
  return candidates.find(({ rank }) => rank === bestRank)?.path ?? [];
}

function followControls() {
  state.search = searchBox.value;
  state.filter = /** @type {HTMLInputElement} */ (pick("#filter :checked")).value;
  if (state.selection.length > 0) {
    const shown = view.shown();
    const key = pathKey(state.selection);
    if (!shown.some(({ path }) => pathKey(path) === key)) state.selection = bestOf(shown);
  }
  pageStarts.clear();
  redraw();
  writeAddress();
}

function setControls() {
  searchBox.value = state.search;
  /** @type {HTMLInputElement} */ (pick(`#filter [value=${state.filter}]`)).checked = true;
}

/** Draws the whole page from `state`, with the selection in view. */
function showState() {
  setControls();
  pageStarts.clear();
  redraw();
  selectedButton()?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function followAddress() {
  clearTimeout(addressRetry);
  const wanted = readAddress();
  showSelection(wanted.selection);
  // When Back only closes the panel, each list stays at its page.
  if (wanted.selection.length === 0 && JSON.stringify(wanted) === JSON.stringify(state)) return;
  state = wanted;
  showState();
}

/** @param {MouseEvent} event */
function onClick(event) {
  const element = /** @type {?HTMLElement} */ (/** @type {Element} */ (event.target).closest("[data-path]"));
  if (!element) return;
  // The panel comes after all the results, so the keyboard gets a short way there.
  const entersPanel = event.detail === 0 && element.matches("main button");
  activate(element);
  if (entersPanel) pick("aside").focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (target === searchBox && (searchBox.value || event.key !== "Escape")) return;
  const next = neighbour(target, event.key);
  if (next) {
    next.focus();
    activate(next);
  } else if (event.key === "Escape") {
    select([]);
  } else if (event.key === "/") {
    searchBox.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @param {Event} event */
function onPrint(event) {
  isPrinting = event.type === "beforeprint";
  redraw();
}

function drawFrame() {
  const command = `runner ${report.command}`;
  document.title = `${report.outcome} · ${command}`;
  fill(pick("#headline"), make("h1", "", command), badge(`solid ${report.tone}`, report.outcome), make("span", "", report.summary));
  fill(pick("#filter"), ["all", ...view.filters].map((value) => {
    const radio = Object.assign(make("input", ""), { type: "radio", name: "filter", autocomplete: "off", value });
    return make("label", "", radio, value);
  }));
  fill(pick("#legend"), view.legend);
}

/** @param {View} reportView */
function start(reportView) {
  view = reportView;
  state = readAddress();
  drawFrame();
  // A report that fails opens at the reason, unless the panel would cover the results. Once the
  // reader has closed the panel, the address has a `#`.
  const hasRoom = getComputedStyle(pick("aside")).position !== "fixed";
  if (!location.href.includes("#") && hasRoom) {
    state.selection = view.shown().find(({ rank }) => rank === FINDING)?.path ?? [];
  }
  showState();

  pick("#controls").addEventListener("input", followControls);
  pick("#theme").addEventListener("click", switchTheme);
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  addEventListener("popstate", followAddress);
  // On the way back to a page, a browser may put old values into its controls.
  addEventListener("pageshow", setControls);
  PHONE.addEventListener("change", redraw);
  addEventListener("beforeprint", onPrint);
  addEventListener("afterprint", onPrint);
}

