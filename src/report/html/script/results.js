// The view of a run, of `verify` or of a class: for each problem, its submissions against its cases.

/**
 * @typedef {[column: number, verdict: Verdict, cpu: number, wall: number, kib: number, near: number, details: number]} Cell
 * @typedef {{name: string, verdict: Verdict, score: number, max_score: number}} Group
 * @typedef {{name: string, label: string, verdict: Verdict, expected: string, asExpected: boolean, isAccepted: boolean,
 *   score: ?number, maxScore: number, message: string, groups: Group[], cells: Cell[], timeFactor: number,
 *   absence: ?string, files: string[], sources: string[], remarks: string[]}} Submission
 * @typedef {{name: string, timeLimit: number, memoryLimit: number, scored: boolean, facts: string, advice: string[][],
 *   faults: {file: string, message: string}[], cases: string[], submissions: Submission[]}} Problem
 * @typedef {{problem: Problem, submissions: Submission[], columns: number[]}} Narrowed What is on view of a problem.
 */

/** @type {Problem[]} */
const problems = report.results.problems;
const isVerify = report.command === "verify";
const isClass = report.command === "grade";

const PROBLEMS_PER_PAGE = isClass ? 5 : 20;
const CASES_PER_PAGE = 100;
/** A lone submission's cases fold into lines, so more of them fit. */
const FOLDED_CASES_PER_PAGE = 1000;
const CASES_ACROSS_PAPER = 8;
/** Work with no score sorts below a zero, where the teacher finds it first. */
const NO_SCORE = -1;

const isFailure = (/** @type {Verdict} */ verdict) => verdict !== "AC" && verdict !== "SKIP";
const hasFailed = (/** @type {Cell} */ [, verdict]) => isFailure(verdict);
const wasRun = (/** @type {Cell} */ [, , , wall]) => wall > 0;
const letterOf = (/** @type {Verdict} */ verdict) => (verdict === "SKIP" ? "–" : verdict[0]);
const verdictCode = (/** @type {Verdict} */ verdict) => make("span", `code ${verdict}`, verdict);

/** @param {?number} score @param {number} most */
function points(score, most) {
  if (score === null) return "no score";
  return most > 0 ? `${round(score)}/${round(most)}` : round(score);
}

/** The verdict, or why a student has no program to get one. @param {Submission} submission */
function outcome({ absence, verdict }) {
  if (!absence) return verdictCode(verdict);
  return absence === "missing" ? make("span", "faint", absence) : badge("caution", absence);
}

/** Whether it did what its folder promises, which is not whether it was accepted. @param {Submission} submission */
function expectation({ verdict, asExpected }) {
  if (asExpected) return badge("advice", "✓ as expected");
  if (verdict === "SKIP") return badge("plain", "skipped");
  return badge("solid bad", verdict === "JE" ? "? not judged" : "✗ unexpected");
}

/** @param {Submission} submission */
function isUnexpected({ verdict, asExpected, cells }) {
  return (!asExpected && verdict !== "SKIP") || cells.some(([, verdict]) => verdict === "JE");
}

/** @param {Submission} submission */
function passesFilter(submission) {
  if (state.filter === "all" || isUnexpected(submission)) return true;
  const { verdict, cells, message } = submission;
  return state.filter === "failures" && (isFailure(verdict) || cells.some(hasFailed) || (isClass && message !== ""));
}

/** What the filter and the search leave of a problem, if anything. @param {Problem} problem @returns {Narrowed[]} */
function narrowed(problem) {
  let submissions = problem.submissions;
  let columns = [...problem.cases.keys()];
  if (!matches(problem.name)) {
    const named = submissions.filter(({ name, label }) => matches(label, studentIds.get(name) ?? null));
    if (named.length > 0) submissions = named;
    else columns = columns.filter((column) => matches(problem.cases[column]));
    if (named.length === 0 && columns.length === 0) return [];
  }
  if (state.filter !== "all") {
    submissions = submissions.filter(passesFilter);
    if (submissions.length === 0 && problem.faults.length === 0) return [];
    const failing = new Set(submissions.flatMap(({ cells }) => cells.filter(hasFailed).map(([column]) => column)));
    columns = columns.filter((column) => failing.has(column));
  }
  return [{ problem, submissions, columns }];
}

/** @param {Problem} problem @param {Submission} submission @param {Cell} cell @returns {Path} */
function casePath(problem, submission, [column]) {
  return [problem.name, submission.name, problem.cases[column]];
}

/** @param {Problem} problem @param {Submission} submission @param {Cell|undefined} cell */
function caseButton(problem, submission, cell) {
  if (!cell) return make("span", "cell absent");
  const [column, verdict, , , , isNearLimit] = cell;
  const label = `${problem.cases[column]}: ${MEANINGS[verdict]}`;
  const button = square(casePath(problem, submission, cell), verdict, letterOf(verdict), label);
  const isForeseen = isVerify && submission.asExpected && verdict !== "JE";
  if (isFailure(verdict)) button.classList.add(isForeseen ? "foreseen" : "solid");
  if (isNearLimit) button.classList.add("near");
  return button;
}

/** Runs of neighbouring columns that share a folder. @param {Problem} problem @param {number[]} columns */
function folders(problem, columns) {
  /** @type {{name: string, columns: number[]}[]} */
  const runs = [];
  for (const column of columns) {
    const name = problem.cases[column].split("/").slice(0, -1).join("/") || "cases";
    if (runs.at(-1)?.name !== name) runs.push({ name, columns: [] });
    runs[runs.length - 1].columns.push(column);
  }
  return runs;
}

/** @param {Submission} submission @param {number} column */
function cellAt({ cells }, column) {
  // Each cell is at its column's place, unless the report is a shard's and lacks some.
  return cells[column]?.[0] === column ? cells[column] : cells.find(([own]) => own === column);
}

/** The column of a folder's cases. @param {Problem} problem @param {{name: string, columns: number[]}} folder
 * @returns {Column<Submission>} */
function folderColumn(problem, { name, columns }) {
  /** @param {Submission} submission */
  const cell = (submission) => {
    const squares = make("div", "cells", columns.map((column) => caseButton(problem, submission, cellAt(submission, column))));
    // A row that is folded has no titles above it, so the style sheet puts this one before the squares.
    const group = submission.groups.find((one) => one.name === name);
    squares.dataset.title = group ? `${name} · ${points(group.score, group.max_score)}` : name;
    return squares;
  };
  return { title: name, classes: "folder", cell };
}

/** @param {Submission} submission */
function slowest({ cells }) {
  return Math.max(greatest(cells.filter(wasRun).map(([, , cpu]) => cpu)), -1);
}

/** @param {Narrowed} shown */
function matrix({ problem, submissions, columns }) {
  const isAlone = submissions.length === 1;
  const pathOf = (/** @type {Submission} */ { name }) => [problem.name, name];
  /** @type {(Column<Submission>|false)[]} */
  const facts = [
    { title: isClass ? "student" : "submission", cell: (one) => trigger(pathOf(one), "", breakable(one.label)), value: (one) => one.label },
    isVerify && { title: "expectation", cell: expectation, value: (one) => Number(one.asExpected) },
    { title: "verdict", cell: outcome, value: (one) => one.absence ?? one.verdict },
    (problem.scored || !isVerify) && { title: "score", cell: (one) => points(one.score, one.maxScore), value: (one) => one.score ?? NO_SCORE },
    { title: "slowest", cell: (one) => (slowest(one) < 0 ? "–" : showTime(slowest(one))), value: slowest },
  ];
  const cases = {
    id: `cases ${problem.name}`,
    items: columns,
    size: isAlone ? FOLDED_CASES_PER_PAGE : CASES_PER_PAGE,
    noun: "cases",
    pathOf: (/** @type {number} */ column) => [problem.name, state.selection[1], problem.cases[column]],
  };
  return paged(cases, (page) => table({
    id: `submissions ${problem.name}`,
    isFolded: isAlone || PHONE.matches || (isPrinting && page.length > CASES_ACROSS_PAPER),
    noun: isClass ? "students" : "submissions",
    rows: submissions,
    columns: [...facts, ...folders(problem, page).map((folder) => folderColumn(problem, folder))],
    pathOf,
  }));
}

/**
 * A mark for each run, by case. Only accepted solutions get a dot, since a slow solution passes its
 * small cases too, and must not be taken for the slowest one that the limit has to allow.
 * @param {Narrowed} shown @param {(cell: Cell) => number} valueOf @param {Scale} scale
 */
function runMarks({ problem, submissions, columns }, valueOf, scale) {
  const places = new Map(columns.map((column, place) => [column, place]));
  /** @type {Record<MarkSymbol, Mark[]>} */
  const marks = { ring: [], dot: [], cross: [] };
  for (const submission of submissions) {
    for (const cell of submission.cells.filter(wasRun)) {
      const [column, verdict] = cell;
      const place = places.get(column);
      if (place === undefined) continue;
      const symbolOfPass = submission.isAccepted ? "dot" : "ring";
      const symbol = isFailure(verdict) ? "cross" : symbolOfPass;
      marks[symbol].push({
        x: (place + (submission.isAccepted ? 0.36 : 0.64)) / columns.length,
        value: valueOf(cell),
        symbol,
        classes: symbol === "ring" ? "plain" : verdict,
        tooltip: `${submission.label} on ${problem.cases[column]}: ${verdict}, ${scale.show(valueOf(cell))}`,
        path: casePath(problem, submission, cell),
      });
    }
  }
  return Object.values(marks).flat();
}

/** @param {Narrowed} shown @returns {Child[]} */
function usagePlots(shown) {
  const { problem, submissions, columns } = shown;
  const times = runMarks(shown, ([, , cpu]) => cpu, TIME_SCALE);
  if (times.length === 0) return [];
  const sizes = runMarks(shown, ([, , , , kib]) => kib, MEMORY_SCALE);
  /** @type {Plot["labels"]} */
  const labels = [];
  let left = 0;
  for (const folder of folders(problem, columns)) {
    const width = folder.columns.length / columns.length;
    // The narrowest plot has room for about 40 letters.
    const room = width * 40;
    if (room >= 1) labels.push({ line: left, x: left + width / 2, text: folder.name.length <= room ? folder.name : "" });
    left += width;
  }
  // A saved report need not state the limits.
  const timeLimits = submissions.map(({ timeFactor }) => problem.timeLimit * timeFactor).filter(Boolean);
  const memoryLimits = [problem.memoryLimit].filter(Boolean);
  return [
    make("div", "columns",
      plot({ title: "CPU time", scale: TIME_SCALE, limits: timeLimits, marks: times, labels, height: 100 }),
      plot({ title: "Memory", scale: MEMORY_SCALE, limits: memoryLimits, marks: sizes, labels, height: 100 })),
    problem.submissions.length > 1 &&
      plotLegend([["dot", "AC", "an accepted solution"], ["ring", "plain", "another that passed the case"], ["cross", "bad", "a failure"]]),
  ];
}

/** @param {Narrowed} shown */
function problemSection(shown) {
  const { name, facts, faults, advice } = shown.problem;
  return section(name, facts,
    pagedNotes(`faults ${name}`, "invalid files", faults.map(({ file, message }) => ["bad", `${file}: ${message}`])),
    shown.submissions.length > 0 && matrix(shown),
    isClass && caseTallies(shown),
    usagePlots(shown),
    advice.length > 0 && definitions(advice.map(([term, text, run]) => [term, text, run && make("span", "faint", " ", breakable(run))])));
}

function resultSections() {
  const items = problems.flatMap(narrowed);
  const list = { id: "problems", items, size: PROBLEMS_PER_PAGE, noun: "problems" };
  return [
    isClass && scoresSection(items),
    ...paged({ ...list, pathOf: ({ problem }) => [problem.name] }, (page) => page.map(problemSection)),
  ];
}

function shownResults() {
  /** @type {Shown[]} */
  const shown = [];
  for (const { problem, submissions, columns } of problems.flatMap(narrowed)) {
    const isOnView = new Set(columns);
    for (const submission of submissions) {
      const cells = submission.cells.filter(([column]) => isOnView.has(column));
      // Its first failure stands for a submission that has one.
      const failure = cells.find(hasFailed);
      const rankOfFailure = isFailure(submission.verdict) ? NOTABLE : ORDINARY;
      const rank = isUnexpected(submission) ? FINDING : rankOfFailure;
      shown.push({ path: [problem.name, submission.name], rank: failure ? ORDINARY : rank });
      for (const cell of cells) {
        shown.push({ path: casePath(problem, submission, cell), rank: cell === failure ? rank : ORDINARY });
      }
    }
  }
  return shown;
}

/** @param {Cell} cell @returns {Child[]} */
function caseDetails(cell) {
  const [, , cpu, wall, kib, , details] = cell;
  const usage = `CPU ${showTime(cpu)} · wall ${showTime(wall)} · ${showSize(kib)}`;
  return [wasRun(cell) && make("p", "faint", usage), ...storedDetails(details)];
}

/** @param {Problem} problem @param {Submission} submission @returns {Child[]} */
function submissionDetails(problem, { cells, message, groups }) {
  const failure = cells.find((cell) => hasFailed(cell) && wasRun(cell));
  return [
    message && make("pre", "", message),
    groups.length > 0 && definitions(groups.map((group) => [group.name, verdictCode(group.verdict), ` ${points(group.score, group.max_score)}`])),
    ...(failure ? [make("h3", "", `First failure: ${problem.cases[failure[0]]}`), ...caseDetails(failure)] : []),
  ];
}

/** How many cases it passed, and a way to each. Work that was not run has neither.
 * @param {Problem} problem @param {Submission} submission @returns {Child[]} */
function caseChooser(problem, submission) {
  const { cells, score, maxScore } = submission;
  const scoreText = score === null ? "no score" : `score ${points(score, maxScore)}`;
  if (!cells.some(wasRun)) return [make("p", "faint", scoreText)];
  const passed = cells.filter(([, verdict]) => verdict === "AC").length;
  const notRun = cells.filter(([, verdict]) => verdict === "SKIP").length;
  const counts = `${passed} of ${cells.length} cases passed` + (notRun > 0 ? `, ${notRun} not run` : "");
  const list = { id: `chooser ${pathKey(state.selection)}`, items: cells, size: CASES_PER_PAGE, noun: "cases" };
  return [
    make("p", "faint", `${counts} · ${scoreText}`),
    ...paged({ ...list, pathOf: (cell) => casePath(problem, submission, cell) }, (page) =>
      [make("div", "cells grid", page.map((cell) => caseButton(problem, submission, cell)))]),
  ];
}

/** @param {Submission} submission */
function sourceListings({ files, sources }) {
  return sources.flatMap((source, index) => [
    make("h3", "", "Source", make("span", "faint", breakable(files[index] ?? ""))),
    numberedLines(source.split("\n").map((text, line) => ({ kind: "same", number: line + 1, text }))),
  ]);
}

/** @param {Path} path @returns {Description|undefined} */
function describeResult([problemName, submissionName, caseName]) {
  const problem = problems.find(({ name }) => name === problemName);
  const submission = problem?.submissions.find(({ name }) => name === submissionName);
  if (!problem || !submission) return undefined;
  const cell = submission.cells.find(([column]) => problem.cases[column] === caseName);
  if (caseName !== undefined && !cell) return undefined;
  const verdict = cell ? cell[1] : submission.verdict;
  return {
    badge: badge(`solid ${verdict}`, submission.absence ?? verdict),
    title: cell ? `${problem.name}/${caseName}` : problem.name,
    body: [
      make("p", "", breakable(submission.label)),
      isVerify && make("div", "title", expectation(submission), make("span", "faint", `meant to be: ${submission.expected}`)),
      ...(isClass || !cell ? caseChooser(problem, submission) : []),
      ...submission.remarks.map((remark) => make("p", "", remark)),
      ...(cell ? caseDetails(cell) : submissionDetails(problem, submission)),
      ...sourceListings(submission),
    ],
  };
}

function verdictLegend() {
  const verdicts = /** @type {Verdict[]} */ (Object.keys(MEANINGS)).filter((verdict) => verdict !== "CE");
  return [
    ...verdicts.map((verdict) => legendSquare(isFailure(verdict) ? `${verdict} solid` : verdict, letterOf(verdict), MEANINGS[verdict])),
    isVerify && legendSquare("WA foreseen", "W", "fails as expected"),
    legendSquare("AC near", "A", "near a limit"),
  ];
}

start({
  pathFields: ["problem", isClass ? "student" : "submission", "case"],
  filters: isVerify ? ["failures", "unexpected"] : ["failures"],
  legend: verdictLegend(),
  sections: resultSections,
  shown: shownResults,
  describe: describeResult,
});
