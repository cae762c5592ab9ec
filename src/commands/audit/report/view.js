// The view of an audit: for each problem, the mutants that survive, and the source with a square
// beside a line for each of its mutants. It builds on the scripts in `report/html/script/`.

/**
 * @typedef {"gap"|"unproved"|"caught"|"untried"|"same_binary"|"not_compiled"} Fate
 * @typedef {{name: string, file: string, line: number, place: string, mistake: string, code: string, fate: Fate,
 *   onlyCaughtBy: ?string, details: number}} Mutant
 * @typedef {{name: string, facts: string, counts: [Fate, string][], unfinished: ?string, mutants: Mutant[],
 *   otherGaps: {name: string, details: number}[], submissions: {name: string, onlyCaughtBy: ?string}[], cases: string[],
 *   sources: {file: string, lines: string[]}[], advice: [title: string, lines: string[]][]}} Audit
 */

/** @type {Audit[]} */
const audits = report.results;

/** @type {Record<Fate, {label: string, letter: string, tone: string, rank: number}>} */
const FATES = {
  gap: { label: "gap", letter: "G", tone: "solid bad", rank: FINDING },
  unproved: { label: "unproved", letter: "U", tone: "caution", rank: NOTABLE },
  caught: { label: "caught", letter: "C", tone: "good", rank: ORDINARY },
  untried: { label: "untried", letter: "?", tone: "plain", rank: ORDINARY },
  same_binary: { label: "same binary", letter: "=", tone: "plain", rank: ORDINARY },
  not_compiled: { label: "not compiled", letter: "–", tone: "plain", rank: ORDINARY },
};

const isSurvivor = (/** @type {Mutant} */ { fate }) => fate === "gap" || fate === "unproved";
const fateBadge = (/** @type {Fate} */ fate) => badge(FATES[fate].tone, FATES[fate].label);

/** Whether neither the search nor the filter takes anything away from it. @param {Audit} audit */
function isShownWhole(audit) {
  return state.filter === "all" && matches(audit.name);
}

/** In the order of the source. @param {Audit} audit */
function shownMutants(audit) {
  const mutants = audit.mutants.filter((mutant) => {
    if (state.filter === "gaps" && mutant.fate !== "gap") return false;
    if (state.filter === "survivors" && !isSurvivor(mutant)) return false;
    return matches(audit.name, mutant.place, mutant.mistake, mutant.code, mutant.onlyCaughtBy);
  });
  return mutants.sort((one, other) => NATURAL_ORDER.compare(one.name, other.name));
}

/** @param {Audit} audit */
function shownOtherGaps(audit) {
  return audit.otherGaps.filter(({ name }) => matches(audit.name, name));
}

/** @param {Audit} audit @param {Mutant[]} mutants */
function survivorTable(audit, mutants) {
  const rankOf = (/** @type {Mutant} */ { fate }) => FATES[fate].rank;
  const pathOf = (/** @type {Mutant} */ { name }) => [audit.name, name];
  const rows = mutants.filter(isSurvivor).sort((one, other) => rankOf(one) - rankOf(other));
  return rows.length > 0 && [
    make("h3", "", "Mutants that pass every case", make("span", "faint", "an unproved one may be correct")),
    ...table({
      id: `survivors ${audit.name}`,
      isFolded: PHONE.matches,
      noun: "survivors",
      rows,
      pathOf,
      columns: [
        { title: "line", cell: (mutant) => trigger(pathOf(mutant), "", breakable(mutant.place)), value: ({ name }) => name },
        { title: "fate", cell: ({ fate }) => fateBadge(fate), value: rankOf },
        { title: "mistake", classes: "prose", cell: ({ mistake }) => mistake, value: ({ mistake }) => mistake },
        { title: "mutant", classes: "prose", cell: ({ code }) => make("code", "", code) },
      ],
    }),
  ];
}

/** A search or a filter leaves only the lines that have mutants.
 * @param {Audit} audit @param {Audit["sources"][number]} source @param {Mutant[]} mutants */
function listing(audit, { file, lines }, mutants) {
  /** @type {HTMLElement[][]} */
  const squares = lines.map(() => []);
  for (const mutant of mutants.filter((one) => one.file === file)) {
    const { label, letter, tone } = FATES[mutant.fate];
    squares[mutant.line - 1]?.push(square([audit.name, mutant.name], tone, letter, `${mutant.mistake}: ${label}`));
  }
  const isWhole = isShownWhole(audit);
  const rows = lines.map((code, index) => (isWhole || squares[index].length > 0) &&
    make("div", "", make("span", "", String(index + 1)), make("code", "", code), make("div", "cells", squares[index])));
  return rows.some(Boolean) ? [make("h3", "", breakable(file)), make("div", "listing grid", rows)] : [];
}

/** For each case, the wrong solutions that no other catches. @param {Audit} audit @param {Mutant[]} mutants */
function soleCatches(audit, mutants) {
  /** @type {[string, Child][]} */
  const rows = [];
  for (const name of audit.cases) {
    const submissions = audit.submissions.filter(({ onlyCaughtBy }) => onlyCaughtBy === name);
    const caught = mutants.filter(({ onlyCaughtBy }) => onlyCaughtBy === name);
    const names = [
      ...submissions.map((submission) => breakable(submission.name)),
      ...caught.map((mutant) => trigger([audit.name, mutant.name], "link", mutant.place)),
    ];
    if (names.length > 0) rows.push([name, make("div", "title", names)]);
  }
  return rows.length > 0 && [make("h3", "", "Cases that alone catch a wrong solution"), make("div", "grid", definitions(rows))];
}

/** @param {Audit} audit */
function auditSection(audit) {
  const mutants = shownMutants(audit);
  const otherGaps = shownOtherGaps(audit);
  if (!isShownWhole(audit) && mutants.length === 0 && otherGaps.length === 0) return false;
  const countOf = (/** @type {Fate} */ fate) => audit.mutants.filter((mutant) => mutant.fate === fate).length;
  const advice = audit.advice.filter(([, lines]) => lines.length > 0);
  return section(audit.name, audit.facts,
    bar(audit.counts.map(([fate]) => [FATES[fate].tone, countOf(fate)])),
    make("div", "title", audit.counts.map(([fate, words]) => badge(FATES[fate].tone, words))),
    audit.unfinished && note("caution", `Unfinished: ${audit.unfinished}.`),
    otherGaps.map(({ name }) => trigger([audit.name, name], "note bad", breakable(name))),
    survivorTable(audit, mutants),
    advice.flatMap(([title, lines]) => [make("h3", "", title), make("ul", "", lines.map((line) => make("li", "", line)))]),
    soleCatches(audit, mutants),
    audit.sources.flatMap((source) => listing(audit, source, mutants)));
}

/** @param {Audit} audit @returns {Shown[]} */
function shownOfAudit(audit) {
  return [
    ...shownOtherGaps(audit).map(({ name }) => ({ path: [audit.name, name], rank: FINDING })),
    ...shownMutants(audit).map(({ name, fate }) => ({ path: [audit.name, name], rank: FATES[fate].rank })),
  ];
}

/** @param {Path} path @returns {Description|undefined} */
function describeFinding([problemName, findingName]) {
  const audit = audits.find(({ name }) => name === problemName);
  const mutant = audit?.mutants.find(({ name }) => name === findingName);
  if (mutant) {
    const body = [make("p", "", mutant.mistake), ...storedDetails(mutant.details)];
    return { badge: fateBadge(mutant.fate), title: mutant.place, body };
  }
  const gap = audit?.otherGaps.find(({ name }) => name === findingName);
  return gap && { badge: fateBadge("gap"), title: problemName, body: [make("p", "", gap.name), ...storedDetails(gap.details)] };
}

start({
  pathFields: ["problem", "result"],
  filters: ["survivors", "gaps"],
  legend: Object.values(FATES).map(({ tone, letter, label }) => legendSquare(tone, letter, label)),
  sections: () => audits.map(auditSection),
  shown: () => audits.flatMap(shownOfAudit),
  describe: describeFinding,
});
