// The view of a bench: for each problem, a plot of time against size, beside the terminal's tables.
// It builds on the scripts in `report/html/script/`.

/**
 * @typedef {{name: string, result: string, tooltip: string, symbol: MarkSymbol, size: number, ms: number,
 *   isWorst: boolean}} Point
 * @typedef {{name: string, label: string, timeLimit: number, headlines: string[], points: Point[], details: number}} Solution
 * @typedef {{solution: string, cells: string[], values: (?number)[]}} BenchRow
 * @typedef {{name: string, facts: string, comparison: ?[tone: string, text: string], solutions: Solution[],
 *   tables: {titles: string[], rows: BenchRow[]}[], remarks: string[]}} Bench
 */

/** @type {Bench[]} */
const benches = report.results;

/** The tones that tell solutions apart. */
const COLOURS = ["advice", "TLE", "AC", "RE", "MLE", "JE"];
const MOST_SIZE_LABELS = 6;

const hasFailures = (/** @type {Solution} */ { headlines }) => headlines.length > 0;

/** @param {Bench} bench */
function shownSolutions(bench) {
  const isSlower = bench.comparison?.[0] === "bad";
  return bench.solutions.filter((solution) =>
    matches(bench.name, solution.label) && (state.filter === "all" || isSlower || hasFailures(solution)));
}

/** Both axes are logarithmic, so that any power of the size is a line. @param {Bench} bench @param {Solution[]} solutions */
function growthPlot(bench, solutions) {
  const grown = solutions.filter(({ points }) => points.length > 0);
  if (grown.length === 0) return false;
  const powerOf = (/** @type {Point} */ { size }) => Math.log10(Math.max(size, 1));
  const powers = grown.flatMap(({ points }) => points.map(powerOf));
  const low = Math.floor(least(powers));
  const span = Math.max(Math.ceil(greatest(powers)) - low, 1);
  /** @type {Plot["labels"]} */
  const labels = [];
  for (let power = low; power <= low + span; power += Math.ceil(span / MOST_SIZE_LABELS)) {
    const x = (power - low) / span;
    labels.push({ line: x, x, text: power < 4 ? String(10 ** power) : `10^${power}` });
  }

  const colourOf = (/** @type {Solution} */ solution) => COLOURS[bench.solutions.indexOf(solution) % COLOURS.length];
  /** @param {Solution} solution @param {Point} point @returns {Mark} */
  const markOf = (solution, point) => ({
    x: (powerOf(point) - low) / span,
    value: point.ms,
    symbol: point.symbol,
    classes: point.isWorst ? colourOf(solution) : `${colourOf(solution)} minor`,
    tooltip: point.tooltip,
    path: [bench.name, solution.name, point.name],
  });
  const marks = grown.flatMap((solution) => solution.points.map((point) => markOf(solution, point)));
  const curves = grown.map((solution) =>
    solution.points.filter(({ isWorst, symbol }) => isWorst && symbol === "dot").map((point) => markOf(solution, point)));
  const limits = grown.map(({ timeLimit }) => timeLimit);
  return make("div", "",
    plot({ title: "CPU time against the size of the input", scale: TIME_SCALE, limits, labels, marks, curves, height: 250 }),
    plotLegend(grown.map((solution) => ["dot", colourOf(solution), solution.label])),
    plotLegend([["dot", "plain minor", "not the worst shape"], ["ring", "plain", "stopped early"], ["cross", "plain", "failed"]]));
}

/** @param {Bench} bench @param {Solution[]} solutions */
function benchTables(bench, solutions) {
  return bench.tables.flatMap(({ titles, rows: allRows }, number) => {
    const rows = allRows.filter((row) => solutions.some(({ name }) => name === row.solution));
    /** @type {Column<BenchRow>[]} */
    const columns = titles.map((title, index) => ({
      title,
      cell: ({ solution, cells }) => (index === 0 ? trigger([bench.name, solution], "", breakable(cells[0])) : cells[index]),
      value: ({ cells, values }) => values[index] ?? cells[index],
    }));
    return rows.length > 0 ? table({ id: `table ${number} ${bench.name}`, noun: "rows", rows, columns }) : [];
  });
}

/** @param {Bench} bench */
function benchSection(bench) {
  const solutions = shownSolutions(bench);
  return solutions.length > 0 && section(bench.name, bench.facts,
    bench.comparison && note(...bench.comparison),
    make("div", "columns wide",
      growthPlot(bench, solutions),
      make("div", "stack", benchTables(bench, solutions), bench.remarks.map((remark) => make("p", "faint", remark)))),
    solutions.flatMap(({ name, headlines }) => headlines.map((line) => trigger([bench.name, name], "note bad", breakable(line)))));
}

/** @param {Bench} bench @returns {Shown[]} */
function shownOfBench(bench) {
  return shownSolutions(bench).flatMap((solution) => [
    { path: [bench.name, solution.name], rank: hasFailures(solution) ? FINDING : ORDINARY },
    ...solution.points.map(({ name }) => ({ path: [bench.name, solution.name, name], rank: ORDINARY })),
  ]);
}

/** The panel lists the plot's points, so that the keyboard reaches them too. @param {Path} path @returns {Description|undefined} */
function describeSolution([problemName, solutionName, pointName]) {
  const solution = benches.find(({ name }) => name === problemName)?.solutions.find(({ name }) => name === solutionName);
  const point = solution?.points.find(({ name }) => name === pointName);
  if (!solution || (pointName !== undefined && !point)) return undefined;
  const pathOf = (/** @type {Point} */ { name }) => [problemName, solutionName, name];
  const points = table({
    id: `points ${pathKey(state.selection)}`,
    noun: "inputs",
    rows: solution.points,
    pathOf,
    columns: [
      { title: "input", cell: (one) => trigger(pathOf(one), "", one.name) },
      { title: "result", classes: "prose", cell: ({ result }) => result },
    ],
  });
  return {
    badge: hasFailures(solution) && badge("solid bad", "failed"),
    title: solution.label,
    body: [
      make("p", "faint", breakable(solution.name)),
      point && note("advice", point.tooltip),
      ...storedDetails(solution.details),
      ...(solution.points.length > 0 ? points : []),
    ],
  };
}

start({
  pathFields: ["problem", "solution", "input"],
  filters: ["failures"],
  legend: ["Times are CPU time, each run alone. A ratio compares with the row that has none, and has a 99% confidence interval."],
  sections: () => benches.map(benchSection),
  shown: () => benches.flatMap(shownOfBench),
  describe: describeSolution,
});
