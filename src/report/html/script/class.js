// What the view of results adds for a class: the table of scores, and how the class did on each case.

/** @typedef {{name: string, id: ?string, late: boolean, byHand: boolean, total: ?number}} Student */

/** @type {Student[]} */
const students = report.results.students;
const studentIds = new Map(students.map(({ name, id }) => [name, id]));

/** The scores of the students who have work among `shown`. @param {Narrowed[]} shown */
function scoresSection(shown) {
  const names = new Set(shown.flatMap(({ submissions }) => submissions.map(({ name }) => name)));
  const rows = students.filter(({ name }) => names.has(name));
  /** @param {Student} student */
  const nameCell = ({ name, late, byHand }) =>
    make("span", "", breakable(name), late && badge("caution", "late"), byHand && badge("caution", "by hand"));
  return rows.length > 0 && section("Scores", "", table({
    id: "scores",
    noun: "students",
    rows,
    pathOf: ({ name }) => [state.selection[0], name],
    columns: [
      { title: "student", cell: nameCell, value: ({ name }) => name },
      students.some(({ id }) => id) && { title: "id", classes: "faint", cell: ({ id }) => id, value: ({ id }) => id ?? "" },
      ...problems.map(scoreColumn),
      { title: "total", classes: "total", cell: ({ total }) => (total === null ? "–" : round(total)), value: ({ total }) => total ?? NO_SCORE },
    ],
  }));
}

/** @param {Problem} problem @returns {Column<Student>} */
function scoreColumn(problem) {
  const byName = new Map(problem.submissions.map((submission) => [submission.name, submission]));
  return {
    title: problem.name,
    name: `problem:${problem.name}`,
    value: ({ name }) => byName.get(name)?.score ?? NO_SCORE,
    cell: ({ name }) => {
      const submission = byName.get(name);
      if (!submission) return null;
      const showsScore = !submission.absence || Boolean(submission.score);
      return trigger([problem.name, name], "", outcome(submission), showsScore && ` ${points(submission.score, 0)}`);
    },
  };
}

/** How many of the class's programs failed each case, with the worst case first. @param {Narrowed} shown */
function caseTallies({ problem, columns }) {
  const programs = problem.submissions.filter(({ absence, verdict }) => !absence && verdict !== "CE" && verdict !== "JE");
  const tallies = problem.cases.map((name) => ({ name, failed: 0, passed: 0 }));
  for (const [column, verdict] of programs.flatMap(({ cells }) => cells)) {
    if (verdict === "AC") tallies[column].passed += 1;
    if (isFailure(verdict)) tallies[column].failed += 1;
  }
  const mostFailed = greatest(tallies.map(({ failed }) => failed));
  const isEven = tallies.every(({ failed }) => failed === mostFailed);
  const items = columns.map((column) => tallies[column]).sort((one, other) => other.failed - one.failed);

  /** @param {(typeof tallies)[number]} tally */
  const drawTally = ({ name, failed, passed }) => {
    const notRun = programs.length - failed - passed;
    const words = `${failed} failed, ${passed} passed` + (notRun > 0 ? `, ${notRun} not run` : "");
    const isWorst = failed === mostFailed && !isEven;
    return make("div", "tally",
      make("span", "", breakable(name), isWorst && badge("solid bad", "most failed")),
      make("span", "faint", words),
      bar([["bad", failed], ["good", passed], ["plain", notRun]]));
  };
  const list = { id: `tallies ${problem.name}`, items, size: CASES_PER_PAGE, noun: "cases" };
  return programs.length > 1 && items.length > 0 && [
    make("h3", "", `Each case, among the ${programs.length} programs that ran`),
    ...paged(list, (page) => [make("div", "tallies", page.map(drawTally))]),
  ];
}

