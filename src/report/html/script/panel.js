// The panel, which shows the details of the selected result.

/**
 * @typedef {{kind: "same"|"expected"|"actual"|"caret"|"note", number: ?number, text: string}} Line
 * @typedef {{kind: "verdict", content: [Verdict, string]} | {kind: "note"|"code", content: [string, string]}
 *   | {kind: "heading"|"remark", content: string} | {kind: "lines", content: [string, Line[]]}
 *   | {kind: "files", content: [string, string][]}} Part As `details.rs` writes it.
 * @typedef {{badge: Child, title: string, body: Child[]}} Description What a view says of a result.
 */

const DETAILS = (pick("#details").textContent ?? "").split("\n");

/** The parts that `Details::add` stored under this number. @param {number} number */
function storedDetails(number) {
  /** @type {Part[]} */
  const parts = JSON.parse(DETAILS[number]);
  return parts.flatMap(drawPart);
}

/** @param {Part} part @returns {Child[]} */
function drawPart({ kind, content }) {
  switch (kind) {
    case "verdict": return [note(content[0], content[1] || MEANINGS[content[0]])];
    case "note": return [note(...content)];
    case "heading": return [make("h3", "", content)];
    case "remark": return [make("p", "faint", content)];
    case "lines": return [make("h3", "", content[0]), numberedLines(content[1])];
    case "code": return [make("h3", "", content[0]), make("pre", "", breakable(content[1]))];
    case "files": {
      const paths = definitions(content.map(([role, file]) => [role, breakable(file)]));
      return [make("details", "", make("summary", "faint", "Files"), paths)];
    }
  }
}

/** @param {Line[]} lines */
function numberedLines(lines) {
  const signs = { expected: "− ", actual: "+ ", same: "", caret: "", note: "" };
  return make("div", "lines", lines.map(({ kind, number, text }) =>
    make("div", `line-${kind}`, make("span", "", signs[kind] + (number ?? "")), make("span", "", make("code", "", text)))));
}

/** @param {Path} path @param {Child} [button] Goes beside the title. @returns {Child[]} */
function explanation(path, button) {
  const { badge, title, body } = view.describe(path) ?? {
    badge: null,
    title: "Not in this report",
    body: [make("p", "", "The address names a result that this report lacks: ", breakable(path.join(", ")))],
  };
  return [make("div", "heading", badge, make("h2", "", breakable(title)), button), ...body];
}

function drawPanel() {
  const panel = pick("aside");
  panel.hidden = state.selection.length === 0;
  const close = make("button", "close", "×");
  close.ariaLabel = "Close";
  close.dataset.id = "close";
  close.onclick = () => select([]);
  refill(panel, !panel.hidden && explanation(state.selection, close));
  // The difference may lie far along a line.
  for (const caret of pickAll(panel, ".line-caret code")) {
    const lines = caret.closest(".lines");
    if (lines) lines.scrollLeft = caret.offsetWidth - lines.clientWidth / 2;
  }
}

