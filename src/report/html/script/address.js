// Keeps what the reader has chosen in the address, as in `#problem=sum&search=ada&sort=total`, so
// that a reload, a link and the Back button all show what the address says.

/**
 * @typedef {string[]} Path Names a result, from its problem inwards. It holds names and not positions,
 *   so that an address still fits the report of a later run.
 * @typedef {{selection: Path, search: string, filter: string, sort: string, isDescending: boolean}} State
 */

const RETRY_MS = 1000;
const LETTERS = new Intl.Collator("en", { sensitivity: "base" });

/** @type {State} */
let state;
let addressRetry = 0;

/** What the address says. Whatever makes no sense in it is left out. @returns {State} */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const selection = [];
  for (const name of view.pathFields) {
    const value = fields.get(name);
    if (value === null) break;
    selection.push(value);
  }
  return {
    selection,
    search: fields.get("search") ?? "",
    filter: view.filters.find((filter) => filter === fields.get("show")) ?? "all",
    sort: fields.get("sort") ?? "",
    isDescending: fields.get("order") === "descending",
  };
}

/** Opening or closing the panel is a step that Back undoes. Every other change replaces the last. */
function writeAddress() {
  const fields = new URLSearchParams();
  state.selection.forEach((name, index) => fields.set(view.pathFields[index], name));
  if (state.search) fields.set("search", state.search);
  if (state.filter !== "all") fields.set("show", state.filter);
  if (state.sort) fields.set("sort", state.sort);
  if (state.isDescending) fields.set("order", "descending");
  const hash = fields.toString().replaceAll("%2F", "/").replaceAll("%3A", ":");

  const wasOpen = readAddress().selection.length > 0;
  const isOpen = state.selection.length > 0;
  clearTimeout(addressRetry);
  try {
    if (wasOpen === isOpen) history.replaceState(null, "", `#${hash}`);
    else history.pushState(null, "", `#${hash}`);
  } finally {
    // Browsers refuse changes that come as fast as those of a key that is held down.
    if (location.hash.slice(1) !== hash) addressRetry = setTimeout(writeAddress, RETRY_MS);
  }
}

/** @param {string} text */
function withoutAccents(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

/** Whether the search finds any of `names`, whatever their case and accents. @param {...?string} names */
function matches(...names) {
  const wanted = withoutAccents(state.search.trim());
  return !wanted || names.some((name) => holds(withoutAccents(name ?? ""), wanted));
}

/** @param {string} text @param {string} wanted */
function holds(text, wanted) {
  if (text.includes(wanted)) return true;
  if (/^\p{ASCII}*$/u.test(text + wanted)) return false;
  // Letters such as ł and ø have no accent to take off, but the slower collator knows them.
  for (let start = 0; start + wanted.length <= text.length; start += 1) {
    if (LETTERS.compare(text.slice(start, start + wanted.length), wanted) === 0) return true;
  }
  return false;
}

