// Lists that come a page at a time, so that the size of a run does not slow the browser, and tables
// that sort. Each has an `id` of its own, under which it keeps its page when it is drawn again.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child|Child[]} cell
 * @property {(row: Row) => number|string} [value] What it sorts by, if it sorts.
 * @property {string} [name] What the address calls it, if not by its title.
 * @property {string} [classes]
 */

const ROWS_PER_PAGE = 40;
const NOTES_PER_PAGE = 10;
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });
/** Here a table with many columns should fold its rows. */
const PHONE = matchMedia("screen and (max-width: 700px)");

/** Where each list's page starts. One that is not here opens at the selection. @type {Map<string, number>} */
const pageStarts = new Map();

/**
 * `items`, `size` at a time, with buttons to turn the page. Paper gets them all.
 * @template Item
 * @param {{id: string, items: Item[], size: number, noun: string, pathOf?: (item: Item) => Path}} list
 * @param {(page: Item[]) => Child[]} draw
 * @returns {Child[]}
 */
function paged({ id, items, size, noun, pathOf }, draw) {
  if (items.length <= size || isPrinting) return draw(items);
  const selected = pathOf ? items.findIndex((item) => isSelected(pathOf(item))) : -1;
  const start = pageStarts.get(id) ?? Math.floor(Math.max(selected, 0) / size) * size;
  const end = Math.min(start + size, items.length);
  pageStarts.set(id, start);

  /** @param {string} text @param {number} newStart */
  const turner = (text, newStart) => {
    const button = make("button", "", text);
    button.dataset.id = `${id} ${text}`;
    // A button that is really disabled would lose the focus.
    if (newStart < 0 || newStart >= items.length) {
      button.ariaDisabled = "true";
      return button;
    }
    button.onclick = () => {
      pageStarts.set(id, newStart);
      redraw();
    };
    return button;
  };
  const place = make("span", "", `${noun} ${start + 1}–${end} of ${items.length}`);
  const pager = make("div", "pager", turner("‹ Previous", start - size), turner("Next ›", start + size), place);
  return [pager, ...draw(items.slice(start, end))];
}

/** @param {string} id @param {string} noun @param {[tone: string, text: string][]} items */
function pagedNotes(id, noun, items) {
  return paged({ id, items, size: NOTES_PER_PAGE, noun }, (page) => page.map(([tone, text]) => note(tone, text)));
}

/**
 * A table whose first column names its rows. That column stays in view when the others scroll.
 * @template Row
 * @param {{id: string, rows: Row[], columns: (Column<Row>|false)[], noun: string, isFolded?: boolean,
 *   pathOf?: (row: Row) => Path}} contents
 */
function table({ id, rows, columns: offered, noun, isFolded, pathOf }) {
  const columns = offered.filter((column) => column !== false);
  /** @param {Row} row */
  const drawRow = (row) =>
    make("tr", "", columns.map((column, index) => make(index ? "td" : "th", column.classes ?? "", column.cell(row))));
  const items = sorted(rows, columns.find(isSortedBy)?.value);
  return paged({ id, items, size: ROWS_PER_PAGE, noun, pathOf }, (page) => {
    const head = make("thead", "", make("tr", "", columns.map((column) => columnTitle(id, column))));
    return [make("div", "scroll grid", make("table", isFolded ? "folded" : "", head, make("tbody", "", page.map(drawRow))))];
  });
}

/** @param {Column<any>} column */
function isSortedBy(column) {
  return Boolean(column.value) && (column.name ?? column.title) === state.sort;
}

/** @template Row @param {Row[]} rows @param {Column<Row>["value"]} valueOf */
function sorted(rows, valueOf) {
  if (!valueOf) return rows;
  return rows.toSorted((one, other) => {
    const [first, second] = (state.isDescending ? [other, one] : [one, other]).map((row) => valueOf(row));
    if (typeof first === "number" && typeof second === "number") return first - second;
    return NATURAL_ORDER.compare(String(first), String(second));
  });
}

/** A title that sorts by its column, and then the other way. @param {string} tableId @param {Column<any>} column */
function columnTitle(tableId, column) {
  const title = make("th", column.classes ?? "");
  // A browser repeats the titles on each sheet of paper, but leaves buttons out of them.
  if (!column.value || isPrinting) return fill(title, column.title);
  const name = column.name ?? column.title;
  const button = make("button", "sorter", column.title);
  button.title = `Sort by ${column.title}`;
  button.dataset.id = `${tableId} ${name}`;
  button.onclick = () => {
    state.isDescending = isSortedBy(column) && !state.isDescending;
    state.sort = name;
    pageStarts.set(tableId, 0);
    redraw();
    writeAddress();
  };
  if (isSortedBy(column)) title.ariaSort = state.isDescending ? "descending" : "ascending";
  return fill(title, button);
}

/** Rows of a term and what is said of it. @param {[string, ...Child[]][]} rows */
function definitions(rows) {
  return make("dl", "", rows.flatMap(([term, ...about]) => [make("dt", "", term), make("dd", "", about)]));
}

