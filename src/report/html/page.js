// @ts-check
// Draws the report. Users' text enters the page only as text nodes and attribute values.
"use strict";

/**
 * @typedef {"AC"|"WA"|"TLE"|"MLE"|"OLE"|"RE"|"CE"|"JE"|"SKIP"} Verdict
 * @typedef {[column: number, verdict: Verdict, cpu: number, wall: number, kib: number, near: number, detail: number]} Cell
 * @typedef {{name: string, verdict: Verdict, score: number, max_score: number}} Group
 * @typedef {{name: string, student: ?string, verdict: Verdict, expected: string, asExpected: boolean,
 *   score: ?number, maxScore: number, message: string, groups: Group[], cells: Cell[],
 *   timeFactor: number, absence: ?string, files: string[], sources: string[], remarks: string[]}} Submission
 * @typedef {{name: string, id: ?string, late: boolean, byHand: boolean}} Student
 * @typedef {{name: string, timeLimit: number, memoryLimit: number, scored: boolean, facts: string[],
 *   faults: {file: string, message: string}[], cases: string[], submissions: Submission[]}} Problem
 * @typedef {{command: string, status: number, summary: string, students: Student[], problems: Problem[],
 *   notes: {errors: string[], warnings: string[], skipped: string[]}}} Run
 * @typedef {{lines: string[], cut: boolean}} Excerpt
 * @typedef {{input_file: string, answer_file: ?string, output_file: ?string, input: Excerpt, output: Excerpt,
 *   stderr: Excerpt, conversation: Excerpt, source_line: ?string, rerun: ?string,
 *   arguments?: string, data_files?: string}} Evidence
 * @typedef {[kind: string, number: ?number, text: string]} Line
 * @typedef {{message: string, hint: ?string, remarks: string[], diff: Line[], evidence: ?Evidence}} Detail
 * @typedef {{problem: Problem, submission: Submission, cell?: Cell}} Choice
 * @typedef {Node|string|false|null|undefined} Child
 */

/** @type {Record<Verdict, string>} */
const MEANINGS = {
  AC: "accepted", WA: "wrong answer", TLE: "time limit exceeded", MLE: "memory limit exceeded",
  OLE: "output limit exceeded", RE: "run-time error", CE: "does not compile", JE: "judge error", SKIP: "not run",
};
// Results are drawn a page at a time, so that the size of a run does not slow the browser.
const ROWS = 25, COLUMNS = 100, WRAPPED = 1000, PROBLEMS = 20, NOTES = 10;

const pick = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @type {Run} */
const report = JSON.parse(pick("#data").textContent ?? "");
const details = (pick("#details").textContent ?? "").split("\n");
const verifying = report.command === "verify", grading = report.command === "grade";
/** @type {{filter: string, search: string, sort: {column: number, direction: number}, chosen?: Choice}} */
const view = { filter: "all", search: "", sort: { column: 0, direction: 1 } };
/** @type {WeakMap<Element, () => void>} */
const painters = new WeakMap();
const resizes = new ResizeObserver((entries) => entries.forEach((entry) => painters.get(entry.target)?.()));

/** @param {string} tag @param {string} classes @param {...(Child|Child[])} children */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  return fill(element, ...children);
}

/** @param {HTMLElement} element @param {...(Child|Child[])} children */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

const round = (/** @type {number} */ value, decimals = 2) => String(Number(value.toFixed(decimals)));
const showTime = (/** @type {number} */ ms) => (ms < 1000 ? `${round(ms, ms < 10 ? 1 : 0)} ms` : `${round(ms / 1000)} s`);
const showSize = (/** @type {number} */ kib) => (kib < 1024 ? `${round(kib, 0)} KiB` : `${round(kib / 1024, 1)} MiB`);
const points = (/** @type {?number} */ score, /** @type {number} */ most) =>
  score === null ? "no score" : round(score) + (most > 0 ? `/${round(most)}` : "");
const isFailure = (/** @type {Verdict} */ verdict) => verdict !== "AC" && verdict !== "SKIP";
const code = (/** @type {Verdict} */ verdict) => make("span", `code ${verdict}`, verdict);
const letter = (/** @type {Verdict} */ verdict) => (verdict === "SKIP" ? "–" : verdict[0]);
const label = (/** @type {Submission} */ { student, name }) => student ?? name.replace(/^.*submissions\//, "");
const folderOf = (/** @type {string} */ name) => name.slice(0, Math.max(0, name.lastIndexOf("/"))) || "cases";
const matches = (/** @type {string} */ name) => name.toLowerCase().includes(view.search);

/** The verdict, or why a student has no program to get one. @param {Submission} submission */
function outcome({ absence, verdict }) {
  if (!absence) return code(verdict);
  return make("span", absence === "missing" ? "faint" : "badge caution", absence);
}

/** @param {Submission} submission */
function passesFilter({ verdict, asExpected, cells, message }) {
  if (view.filter === "all") return true;
  if (cells.some((cell) => cell[1] === "JE") || (!asExpected && verdict !== "SKIP")) return true;
  const hasFailed = isFailure(verdict) || cells.some((cell) => isFailure(cell[1])) || (grading && message !== "");
  return view.filter === "failures" && hasFailed;
}

/** Whether it did what its folder promises, which is not whether it was accepted. @param {Submission} submission */
function expectation({ verdict, asExpected }) {
  if (asExpected) return make("span", "badge met", "✓ as expected");
  if (verdict === "SKIP") return make("span", "badge plain", "skipped");
  return make("span", "badge solid bad", verdict === "JE" ? "? not judged" : "✗ unexpected");
}

/**
 * `items`, `size` at a time, with buttons to turn the page.
 * @template T @param {T[]} items @param {number} size @param {string} noun @param {(page: T[]) => Child[]} draw
 * @returns {Child[]}
 */
function paged(items, size, noun, draw) {
  if (items.length <= size) return draw(items);
  const body = make("div", "page"), place = make("span", "");
  const [back, next] = ["‹ Previous", "Next ›"].map((text) => /** @type {HTMLButtonElement} */ (make("button", "", text)));
  let start = 0;
  const turn = (/** @type {number} */ by) => {
    start += by;
    const end = Math.min(start + size, items.length);
    place.textContent = `${noun} ${start + 1}–${end} of ${items.length}`;
    back.disabled = start === 0;
    next.disabled = end === items.length;
    fill(body, draw(items.slice(start, end)));
  };
  back.onclick = () => turn(-size);
  next.onclick = () => turn(size);
  turn(0);
  return [make("div", "pager", back, next, place), body];
}

/** A button that shows a result in the side panel. @param {Choice} choice @param {string} classes @param {...Child} children */
function trigger(choice, classes, ...children) {
  const button = make("button", classes, ...children);
  button.tabIndex = -1;
  button.dataset.opens = "";
  button.onclick = () => choose(choice, button);
  return button;
}

/** @param {Problem} problem @param {Submission} submission @param {Cell|undefined} cell */
function cellButton(problem, submission, cell) {
  if (!cell) return make("span", "cell absent");
  const verdict = cell[1], button = trigger({ problem, submission, cell }, `cell ${verdict}`, letter(verdict));
  if (isFailure(verdict)) button.classList.add(verifying && submission.asExpected && verdict !== "JE" ? "foreseen" : "failed");
  if (cell[5]) button.classList.add("near");
  if (view.chosen?.cell === cell) button.classList.add("selected");
  button.title = button.ariaLabel = `${problem.cases[cell[0]]}: ${MEANINGS[verdict]}`;
  return button;
}

/** Makes `grid` one stop for the Tab key, within which the arrow keys move. @param {HTMLElement} grid */
function navigable(grid) {
  const within = (/** @type {Element} */ part) => /** @type {HTMLElement[]} */ ([...part.querySelectorAll("[data-opens]")]);
  const buttons = within(grid);
  let stop = buttons[0];
  if (!stop) return grid;
  stop.tabIndex = 0;
  const follow = (/** @type {Event} */ { target }) => {
    stop.tabIndex = -1;
    stop = buttons.find((button) => button === target) ?? stop;
    stop.tabIndex = 0;
  };
  grid.addEventListener("focusin", follow);
  /** The nearest button in the next line up or down. @param {number} direction */
  const across = (direction) => {
    const from = stop.getBoundingClientRect();
    let best, least = Infinity;
    for (const button of buttons) {
      const to = button.getBoundingClientRect(), down = (to.top - from.top) * direction;
      const distance = Math.round(down / 12) * 1e5 + Math.abs(to.left - from.left);
      if (down > 12 && distance < least) [best, least] = [button, distance];
    }
    return best;
  };
  grid.addEventListener("keydown", (event) => {
    follow(event);
    const at = buttons.indexOf(stop);
    /** @type {Record<string, () => HTMLElement|undefined>} */
    const moves = {
      ArrowLeft: () => buttons[at - 1], ArrowRight: () => buttons[at + 1], ArrowUp: () => across(-1),
      ArrowDown: () => across(1), Home: () => buttons[0], End: () => buttons.at(-1),
    };
    if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const target = moves[event.key]();
    target?.focus();
    target?.click();
  });
  return grid;
}

/** @param {Child[]} titles @param {HTMLElement[]} rows */
function table(titles, rows) {
  const head = make("thead", "", make("tr", "", titles.map((title) => title && make("th", "", title))));
  return make("div", "scroll", make("table", "", head, make("tbody", "", rows)));
}

/** Runs of neighbouring columns that share a folder. @param {Problem} problem @param {number[]} columns */
function folders(problem, columns) {
  /** @type {{name: string, columns: number[]}[]} */
  const runs = [];
  for (const column of columns) {
    const name = folderOf(problem.cases[column]);
    if (runs.at(-1)?.name !== name) runs.push({ name, columns: [] });
    runs[runs.length - 1].columns.push(column);
  }
  return runs;
}

/** @param {Problem} problem @param {Submission[]} submissions @param {number[]} columns @param {boolean} wraps */
function matrix(problem, submissions, columns, wraps) {
  const runs = folders(problem, columns), showsScore = problem.scored || !verifying;
  /** @type {HTMLElement[]} */
  const below = [];
  const rows = submissions.map((submission) => {
    const byColumn = new Map(submission.cells.map((cell) => [cell[0], cell]));
    const cells = runs.map((run) =>
      make("div", "cells", run.columns.map((column) => cellButton(problem, submission, byColumn.get(column)))));
    const ran = submission.cells.filter((cell) => cell[3] > 0);
    const name = trigger({ problem, submission }, "", label(submission));
    name.title = submission.name;
    if (wraps) {
      runs.forEach((run, index) => {
        const group = submission.groups.find(({ name }) => name === run.name);
        below.push(make("span", "faint", run.name, group && ` · ${points(group.score, group.max_score)}`), cells[index]);
      });
    }
    return make("tr", "", make("th", "", name), [
      verifying && expectation(submission),
      outcome(submission),
      showsScore && points(submission.score, submission.maxScore),
      ran.length ? showTime(ran.reduce((most, cell) => Math.max(most, cell[2]), 0)) : "–",
      ...(wraps ? [] : cells),
    ].map((content) => content && make("td", "", content)));
  });
  const titles = [grading ? "student" : "submission", verifying && "expectation", "verdict", showsScore && "score", "slowest"];
  const top = table([...titles, ...(wraps ? [] : runs.map((run) => run.name))], rows);
  return navigable(make("div", "matrix", top, wraps && make("div", "wrapped", below)));
}

/** The colour that a class or variable has in the present theme. @param {string} classes @param {string} variable */
function colour(classes, variable) {
  const probe = document.body.appendChild(make("span", classes));
  probe.style.color = `var(${variable})`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
}

/**
 * A dot for each result, by case, on a logarithmic scale with each language's limit as a line.
 * @param {string} title @param {Problem} problem @param {Required<Choice>[]} results @param {2|4} field
 * @param {number} limit @param {(value: number) => string} show
 */
function plot(title, problem, results, field, limit, show) {
  const canvas = /** @type {HTMLCanvasElement} */ (make("canvas", ""));
  const most = results.reduce((most, { cell }) => Math.max(most, cell[field]), 0);
  const limits = limit ? [...new Set(results.map(({ submission }) => limit * (field === 2 ? submission.timeFactor : 1)))] : [];
  const least = results.reduce((least, { cell }) => Math.min(least, cell[field]), Math.min(most, ...limits));
  const [unit, base] = field === 2 ? [1, 10] : [1024, 4];
  const floor = unit * base ** Math.floor(Math.log(Math.max(least / unit, 0.1)) / Math.log(base) + 1e-9);
  const ceiling = Math.max(most, ...limits, floor * base) * 1.6, left = 58;
  let [width, height] = [0, 0];
  const x = (/** @type {number} */ column) => left + ((column + 0.5) / problem.cases.length) * (width - left);
  const y = (/** @type {number} */ value) =>
    4 + (height - 26) * (1 - Math.log(Math.max(value, floor) / floor) / Math.log(ceiling / floor));
  canvas.role = "img";
  canvas.ariaLabel = `${title}: at most ${show(most)}` + (limit ? `, with a limit of ${limits.map(show).join(" or ")}` : "");
  painters.set(canvas, () => {
    const pen = canvas.getContext("2d");
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!pen || !width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "10.5px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const [line, faint, bad] = ["--line", "--faint", "--bad"].map((variable) => colour("", variable));
    /** @param {string} text @param {number} x @param {number} y @param {CanvasTextAlign} align @param {string} ink */
    const write = (text, x, y, align, ink) => Object.assign(pen, { fillStyle: ink, textAlign: align }).fillText(text, x, y);
    for (let value = floor; value < ceiling; value *= base) {
      if (limits.some((limit) => Math.abs(y(value) - y(limit)) < 11)) continue;
      write(show(value), left - 8, y(value), "right", faint);
      pen.fillStyle = line;
      pen.fillRect(left, Math.round(y(value)), width, 1);
    }
    for (const { name, columns } of folders(problem, [...problem.cases.keys()])) {
      const from = x(columns[0] - 0.5), span = x(columns.length) - x(0);
      if (span < pen.measureText(name).width + 4) continue;
      write(name, from + span / 2, height - 7, "center", faint);
      pen.fillStyle = line;
      pen.fillRect(Math.round(from), 0, 1, height);
    }
    for (const limit of limits) {
      write(show(limit), left - 8, y(limit), "right", bad);
      for (let dash = left; dash < width; dash += 8) pen.fillRect(dash, Math.round(y(limit)), 5, 1);
    }
    const isCrowded = results.length > 1000;
    pen.globalAlpha = 0.85;
    // Passes come first, and so lie under the failures.
    for (const verdict of Object.keys(MEANINGS)) {
      const own = results.filter(({ cell }) => cell[1] === verdict);
      if (own.length) pen.fillStyle = colour(verdict, "--tone");
      const drawn = new Set();
      for (const { cell } of own) {
        if (isCrowded) {
          const across = x(cell[0]) >> 1, down = y(cell[field]) >> 1, spot = across * height + down;
          if (!drawn.has(spot)) pen.fillRect(across * 2, down * 2, 2, 2);
          drawn.add(spot);
        } else {
          pen.beginPath();
          pen.arc(x(cell[0]), y(cell[field]), 3.2, 0, 2 * Math.PI);
          pen.fill();
        }
      }
    }
  });
  canvas.onclick = ({ offsetX, offsetY }) => {
    const distances = results.map(({ cell }) => Math.hypot(x(cell[0]) - offsetX, y(cell[field]) - offsetY));
    choose(results[distances.indexOf(distances.reduce((a, b) => Math.min(a, b)))]);
  };
  resizes.observe(canvas);
  return make("div", "", make("p", "faint", limit ? `${title} against the limit` : title), canvas);
}

/** What the filter and the search leave of a problem, if anything. @param {Problem} problem */
function narrowed(problem) {
  let submissions = problem.submissions.filter(passesFilter), columns = [...problem.cases.keys()];
  if (!matches(problem.name)) {
    const named = submissions.filter((submission) => matches(label(submission)));
    if (named.length) submissions = named;
    else columns = columns.filter((column) => matches(problem.cases[column]));
    if (!named.length && !columns.length) return [];
  }
  if (view.filter !== "all") {
    const failing = new Set(submissions.flatMap(({ cells }) => cells.filter((cell) => isFailure(cell[1])).map((cell) => cell[0])));
    columns = columns.filter((column) => failing.has(column));
  }
  return submissions.length || problem.faults.length || view.filter === "all" ? [{ problem, submissions, columns }] : [];
}

/** @param {{problem: Problem, submissions: Submission[], columns: number[]}} shown */
function problemSection({ problem, submissions, columns }) {
  const wraps = problem.submissions.length === 1 && submissions.length === 1, isShown = new Set(columns);
  const results = submissions.flatMap((submission) =>
    submission.cells.filter((cell) => cell[3] > 0 && isShown.has(cell[0])).map((cell) => ({ problem, submission, cell })));
  return make("section", "",
    make("div", "title", make("h2", "", problem.name), make("span", "faint", problem.facts.join("  ·  "))),
    paged(problem.faults, NOTES, "invalid files", (faults) =>
      faults.map(({ file, message }) => make("p", "note bad", `${file}: ${message}`))),
    submissions.length > 0 && paged(submissions, ROWS, grading ? "students" : "submissions", (rows) =>
      paged(columns, wraps ? WRAPPED : COLUMNS, "cases", (page) => [matrix(problem, rows, page, wraps)])),
    grading && problem.submissions.length > 1 && passRates(problem, columns),
    results.length > 0 && make("div", "plots",
      plot("CPU time", problem, results, 2, problem.timeLimit, showTime),
      plot("Memory", problem, results, 4, problem.memoryLimit, showSize)));
}

/** For each case, the share of the programs that passed it. @param {Problem} problem @param {number[]} columns */
function passRates(problem, columns) {
  const handedIn = problem.submissions.filter(({ absence, verdict }) => !absence && verdict !== "CE" && verdict !== "JE");
  const passes = problem.cases.map(() => 0);
  for (const { cells } of handedIn) for (const cell of cells) if (cell[1] === "AC") passes[cell[0]] += 1;
  const rate = (/** @type {number} */ column) => {
    const share = passes[column] / handedIn.length, bar = make("span", `bar ${share < 0.5 ? "bad" : "good"}`);
    bar.style.setProperty("--share", `${share * 100}%`);
    return make("div", "rate", make("span", "", problem.cases[column]), bar,
      make("span", "faint", `${passes[column]} of ${handedIn.length}, ${round(share * 100, 0)}%`));
  };
  return handedIn.length > 0 && columns.length > 0 && make("div", "",
    make("span", "faint", "Pass rate of each case, among the programs that ran"),
    paged(columns, COLUMNS, "cases", (page) => [make("div", "rates", page.map(rate))]));
}

/** A title that sorts the students by its column, and then the other way. @param {string} title @param {number} column */
function sorter(title, column) {
  const { sort } = view, arrow = sort.direction > 0 ? " ▲" : " ▼";
  const button = make("button", "sorter", title, sort.column === column && arrow);
  button.title = `Sort by ${title}`;
  button.onclick = () => {
    view.sort = { column, direction: sort.column === column ? -sort.direction : 1 };
    pick("#scores").replaceWith(scores() || "");
    /** @type {HTMLElement} */ (document.querySelectorAll(".sorter")[column]).focus();
  };
  return button;
}

/** A score leads to the first failure behind it. @param {Problem} problem @param {Submission} submission */
function scoreButton(problem, submission) {
  const cell = submission.cells.find((cell) => isFailure(cell[1]) && cell[3] > 0);
  const showsScore = !submission.absence || Boolean(submission.score);
  return trigger({ problem, submission, cell }, "", outcome(submission), showsScore && ` ${points(submission.score, 0)}`);
}

function scores() {
  const handedIn = report.problems.map(({ submissions }) => new Map(submissions.map((one) => [label(one), one])));
  const rows = report.students.map((student, place) => {
    const work = handedIn.map((all) => all.get(student.name));
    const total = work.reduce((sum, one) => sum + (one ? one.score ?? NaN : 0), 0);
    // Work with no score sorts below a zero, where the teacher finds it first.
    return { student, work, total, keys: [place, ...work.map((one) => one?.score ?? -1), isNaN(total) ? -1 : total] };
  }).filter(({ student, work }) => matches(`${student.name} ${student.id ?? ""}`) && work.some((one) => one && passesFilter(one)));
  const { column, direction } = view.sort, hasIds = report.students.some(({ id }) => id);
  rows.sort((a, b) => (a.keys[column] - b.keys[column]) * direction);
  const row = (/** @type {typeof rows[0]} */ { student, work, total }) => make("tr", "",
    make("th", "", make("span", "", student.name, student.late && " ", student.late && make("span", "badge caution", "late"),
      student.byHand && " ", student.byHand && make("span", "badge caution", "by hand"))),
    work.map((submission, index) => make("td", "", submission && scoreButton(report.problems[index], submission))),
    make("td", "", make("b", "", isNaN(total) ? "–" : round(total))),
    hasIds && make("td", "faint", student.id));
  const titles = ["student", ...report.problems.map(({ name }) => name), "total"].map(sorter);
  const section = make("section", "", make("h2", "", "Scores"),
    paged(rows, 3 * ROWS, "students", (page) => [navigable(table([...titles, hasIds && "id"], page.map(row)))]));
  section.id = "scores";
  return rows.length > 0 && section;
}

function draw() {
  const { errors, warnings, skipped } = report.notes;
  const notes = [
    ...errors.map((text) => ["bad", `error: ${text}`]),
    ...warnings.map((text) => ["caution", `warning: ${text}`]),
    ...skipped.map((text) => ["plain", `skipped: ${text}`]),
  ];
  const shown = report.problems.flatMap(narrowed);
  resizes.disconnect();
  fill(pick("main"),
    notes.length > 0 && make("section", "",
      paged(notes, NOTES, "notes", (page) => page.map(([tone, text]) => make("p", `note ${tone}`, text)))),
    grading && scores(),
    paged(shown, PROBLEMS, "problems", (page) => page.map(problemSection)),
    !shown.length && make("section", "faint", "No results to show."));
}

/** @param {string} title @param {?string} remark @param {HTMLElement} body */
const part = (title, remark, body) => [make("h3", "", title, remark && make("span", "faint", remark)), body];

/** @param {Line[]} rows */
function lines(rows) {
  /** @type {Record<string, string>} */
  const signs = { expected: "− ", actual: "+ " };
  return make("div", "lines", rows.map(([kind, number, text]) =>
    make("div", kind === "note" ? "gap" : kind, make("span", "", (signs[kind] ?? "") + (number ?? "")), make("span", "", text))));
}

/** @param {Detail} detail @returns {Child[]} */
function evidenceParts({ diff, evidence }) {
  if (!evidence) return [];
  const { input, output, conversation, stderr } = evidence;
  const start = (/** @type {Excerpt} */ excerpt) => lines([
    ...excerpt.lines.map((text, index) => /** @type {Line} */ (["same", index + 1, text])),
    ...(excerpt.cut || !excerpt.lines.length ? [/** @type {Line} */ (["note", null, excerpt.cut ? "…" : "(empty)"])] : []),
  ]);
  const end = (/** @type {Excerpt} */ excerpt) => make("pre", "", (excerpt.cut ? "…\n" : "") + excerpt.lines.join("\n"));
  return [
    evidence.source_line && part("At", null, make("pre", "folded", evidence.source_line)),
    evidence.arguments && part("Arguments", null, make("pre", "folded", evidence.arguments)),
    evidence.data_files && part("Data files", null, make("pre", "folded", evidence.data_files)),
    part("Input", evidence.input_file, start(input)),
    diff.length > 0 && part("− Expected  + Output", evidence.answer_file, lines(diff)),
    output.lines.length > 0 && part("Output", null, start(output)),
    conversation.lines.length > 0 && part("Dialogue", "< to the solution, > from it", end(conversation)),
    stderr.lines.length > 0 && part("Standard error", null, end(stderr)),
    evidence.output_file && part("Whole output", null, make("pre", "folded", evidence.output_file)),
    evidence.rerun && part("Run it again", null, make("pre", "folded", evidence.rerun)),
  ].flat();
}

/** @param {Cell} cell @returns {Child[]} */
function caseParts([, verdict, cpu, wall, kib, near, index]) {
  /** @type {Detail} */
  const detail = JSON.parse(details[index]);
  const usage = wall > 0 ? [`CPU ${showTime(cpu)}`, `wall ${showTime(wall)}`, showSize(kib)] : [];
  return [
    make("p", "faint", [...usage, ...(near ? ["near a limit"] : []), ...detail.remarks].join("  ·  ")),
    make("p", `note ${verdict}`, detail.message || MEANINGS[verdict]),
    detail.hint && make("p", "note met", `Hint: ${detail.hint}`),
    ...evidenceParts(detail),
  ];
}

/** @param {Submission} submission @returns {Child[]} */
function submissionParts({ cells, score, maxScore, message, groups, absence, remarks }) {
  const passed = cells.filter((cell) => cell[1] === "AC").length;
  const row = (/** @type {Group} */ group) => make("tr", "",
    [group.name, code(group.verdict), points(group.score, group.max_score)].map((content) => make("td", "", content)));
  return [
    make("p", "faint", `${passed} of ${cells.length} cases passed  ·  score ${points(score, maxScore)}`),
    ...remarks.map((remark) => make("p", "", remark)),
    message && make("pre", absence ? "folded" : "", message),
    groups.length > 0 && table(["group", "verdict", "score"], groups.map(row)),
  ];
}

/** A student's score, and a way to each of their other results. @param {Choice} choice @returns {Child[]} */
function caseChooser({ problem, submission }) {
  return [
    make("p", "faint", `score ${points(submission.score, submission.maxScore)}`),
    ...submission.remarks.map((remark) => make("p", "", remark)),
    ...paged(submission.cells, COLUMNS, "cases", (cells) =>
      [navigable(make("div", "cells folding", cells.map((cell) => cellButton(problem, submission, cell))))]),
  ];
}

/** @param {Submission} submission @returns {Child[]} */
function sourceParts({ files, sources }) {
  const numbered = (/** @type {string} */ source) => lines(source.split("\n").map((text, index) => ["same", index + 1, text]));
  return sources.flatMap((source, index) => part("Source", files[index], numbered(source)));
}

/** @param {Choice} choice @param {HTMLElement} [button] */
function choose(choice, button) {
  const { problem, submission, cell } = (view.chosen = choice), verdict = cell ? cell[1] : submission.verdict;
  const panel = pick("#detail"), close = make("button", "close", "×");
  close.ariaLabel = "Close";
  close.onclick = () => panel.classList.remove("open");
  document.querySelector(".selected")?.classList.remove("selected");
  button?.classList.add("selected");
  fill(panel,
    make("div", "title", make("span", `badge solid ${verdict}`, submission.absence ?? verdict),
      make("h2", "", cell ? `${problem.name}/${problem.cases[cell[0]]}` : problem.name), close),
    make("p", "", label(submission)),
    verifying && make("div", "title", expectation(submission), make("span", "faint", `meant to be: ${submission.expected}`)),
    grading && cell && caseChooser(choice),
    cell ? caseParts(cell) : submissionParts(submission),
    sourceParts(submission));
  panel.classList.add("open");
  panel.scrollTop = 0;
}

/** The failure most worth a look: an unexpected one before any other. @returns {Choice|undefined} */
function firstFailure() {
  const all = report.problems.flatMap((problem) => problem.submissions.map((submission) => ({ problem, submission })));
  const failed = all.filter(({ submission }) => isFailure(submission.verdict));
  const first = all.find(({ submission }) => !submission.asExpected && submission.verdict !== "SKIP") ?? failed[0];
  return first && { ...first, cell: first.submission.cells.find((cell) => isFailure(cell[1])) };
}

function repaint() {
  document.querySelectorAll("canvas").forEach((canvas) => painters.get(canvas)?.());
}

function start() {
  const [ending, ...rest] = report.summary.split(": "), dark = matchMedia("(prefers-color-scheme: dark)");
  document.title = `${ending} · runner ${report.command}`;
  fill(pick("#headline"), make("h1", "", `runner ${report.command}`),
    make("span", `badge solid ${report.status === 0 ? "good" : "bad"}`, ending), make("span", "", rest.join(": ")));
  const keys = /** @type {Verdict[]} */ (Object.keys(MEANINGS)).filter((verdict) => verdict !== "CE");
  fill(pick("footer"),
    keys.map((verdict) =>
      make("span", "", make("span", `cell ${verdict}${isFailure(verdict) ? " failed" : ""}`, letter(verdict)), MEANINGS[verdict])),
    verifying && make("span", "", make("span", "cell WA foreseen", "W"), "fails as expected"),
    make("span", "", make("span", "cell AC near", "A"), "near a limit"));
  pick("#unexpected").hidden = !verifying;
  pick("#controls").oninput = () => {
    view.filter = /** @type {HTMLInputElement} */ (pick("#filter :checked")).value;
    view.search = /** @type {HTMLInputElement} */ (pick("#search")).value.trim().toLowerCase();
    draw();
  };
  pick("#theme").onclick = () => {
    const { style } = document.documentElement;
    style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : dark.matches) ? "light" : "dark";
    repaint();
  };
  dark.onchange = repaint;
  document.onkeydown = ({ key }) => void (key === "Escape" && pick("#detail").classList.remove("open"));
  const first = firstFailure();
  if (first) choose(first);
  else fill(pick("#detail"), make("p", "faint", "Select a result to see its details. The arrow keys move between results."));
  // On a narrow screen the panel covers the results, so it waits for a click.
  pick("#detail").classList.remove("open");
  draw();
}

start();
