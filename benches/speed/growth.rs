//! The section that counts how often `runner bench` is right about the programs in `growth/`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::Result;
use crate::trial::{self, Machine, Trial};
use crate::work_folder::WorkFolder;

/// A form of input that several problems share. Each puts its own bound in place of `MAX`.
struct Input {
    spec: &'static str,
    sample: &'static str,
}

const NUMBER: Input = Input {
    spec: "n; 1 <= n <= MAX",
    sample: "10\n",
};
const LIST: Input = Input {
    spec: "n; a[n]; 1 <= n <= MAX; 1 <= a <= 10^9",
    sample: "6\n5 2 8 2 9 4\n",
};
const WORDS: Input = Input {
    spec: "s; t; s in [a-z]{1,MAX}; t in [a-z]{1,MAX}",
    sample: "kitten\nsitting\n",
};
const MATRIX: Input = Input {
    spec: "n; repeat n { cost[n] }; 2 <= n <= MAX; 1 <= cost <= 10^6",
    sample: "4\n1 5 9 4\n2 1 3 8\n7 6 1 2\n3 9 4 1\n",
};
const TREE: Input = Input {
    spec: "n; repeat n - 1 { u v }; 2 <= n <= MAX; tree(n, u, v)",
    sample: "6\n1 2\n1 3\n3 4\n3 5\n5 6\n",
};

/// A source, its input, the bound on that input's size, and the answer to the sample.
type Program = (&'static str, Input, u64, u64);

/// These take under a third of the 2 s limit. Each is under its class, where n log n is linear.
/// Those in Java run for several times as long as its start-up, or their growth could not be told.
const FITTING: &[(&str, Program)] = &[
    ("linear", ("merge_sort.cpp", LIST, 500_000, 6)),
    ("linear", ("diameter.cpp", TREE, 200_000, 4)),
    ("linear", ("equal_pairs.py", LIST, 200_000, 1)),
    ("linear", ("level.py", LIST, 200_000, 14)),
    ("linear", ("window.java", LIST, 200_000, 4)),
    ("quadratic", ("common.cpp", WORDS, 5000, 4)),
    ("quadratic", ("rising.py", LIST, 2000, 3)),
    ("quadratic", ("edits.java", WORDS, 12_000, 3)),
    ("cubic", ("floyd.c", MATRIX, 500, 55)),
    ("cubic", ("merge_piles.java", LIST, 900, 77)),
    ("exponential", ("tour_masks.cpp", MATRIX, 18, 13)),
];

/// These break the limit many times over. A factorial counts as exponential.
const TOO_SLOW: &[(&str, Program)] = &[
    ("linear", ("divisors.java", NUMBER, 1_000_000_000_000, 18)),
    ("quadratic", ("inversions.c", LIST, 500_000, 6)),
    ("quadratic", ("profit.py", LIST, 100_000, 7)),
    ("quadratic", ("remainder.java", LIST, 200_000, 4)),
    ("cubic", ("triangles.cpp", LIST, 10_000, 7)),
    ("cubic", ("distances.py", MATRIX, 500, 55)),
    ("exponential", ("tour_orders.cpp", MATRIX, 18, 13)),
    ("exponential", ("stairs.py", NUMBER, 80, 89)),
    ("exponential", ("halves.java", LIST, 40, 4)),
];

/// These are quick on random input, and break the limit on the shape that is named.
const SLOW_ON_A_SHAPE: &[(&str, Program)] = &[
    ("sorted", ("first_pivot.cpp", LIST, 500_000, 5)),
    ("sorted", ("search_tree.java", LIST, 200_000, 5)),
    ("equal", ("two_way.c", LIST, 500_000, 5)),
    ("equal", ("multiset.cpp", LIST, 200_000, 1)),
    ("path", ("depths.py", TREE, 50_000, 9)),
    ("path", ("peel.java", TREE, 200_000, 3)),
];

pub fn trials(work: &WorkFolder) -> Result<()> {
    for (_, program) in FITTING.iter().chain(TOO_SLOW).chain(SLOW_ON_A_SHAPE) {
        write_problem(work, program)?;
    }
    // This checks the samples, and builds everything so that no timed call has to.
    work.shell("runner -C growth -q >/dev/null")?;
    trial::quiet_and_loaded(&|machine| {
        known_growth(work, machine)?;
        shapes(work, machine)
    })
}

fn known_growth(work: &WorkFolder, machine: Machine) -> Result<()> {
    let mut trial = Trial::start(work, "20 programs of known growth", machine);
    let mut named = 0;
    let mut wrongly_failed = 0;
    for (class, (file, ..)) in FITTING {
        let solution = measure(&mut trial, file)?;
        named += usize::from(check_class(file, &solution, class));
        let failure = &solution["failures"][0];
        if !failure.is_null() {
            wrongly_failed += 1;
            let (verdict, input) = (&failure["verdict"], &failure["name"]);
            println!("  miss: {file} fits, but got {verdict} on {input}");
        }
    }
    let mut not_failed = 0;
    for (class, (file, ..)) in TOO_SLOW {
        let solution = measure(&mut trial, file)?;
        named += usize::from(check_class(file, &solution, class));
        not_failed += usize::from(!check_too_slow(file, &solution));
    }
    trial.finish(&[
        ("named rightly", named, "at least 18"),
        ("fit, but were failed", wrongly_failed, "must be 0"),
        ("do not fit, but were not failed", not_failed, "no target"),
    ]);
    Ok(())
}

fn shapes(work: &WorkFolder, machine: Machine) -> Result<()> {
    let mut trial = Trial::start(work, "6 programs that are slow on some shapes", machine);
    let mut found = 0;
    for (shape, (file, ..)) in SLOW_ON_A_SHAPE {
        let solution = measure(&mut trial, file)?;
        let label = format!("{file} (slow on {shape})");
        found += usize::from(check_too_slow(&label, &solution));
    }
    trial.finish(&[("found", found, "must be 6")]);
    Ok(())
}

/// Whether the report names the known class. A miss is printed.
fn check_class(label: &str, solution: &Value, known: &str) -> bool {
    let growth = &solution["growth"];
    let (class, exponent, shape) = (&growth["class"], &growth["exponent"], &growth["shape"]);
    let is_right = class == known;
    if !is_right {
        println!("  miss: {label} is {known}, not {class} (exponent {exponent}, on {shape})");
    }
    is_right
}

/// Whether the report has a run over the time limit. A miss is printed.
fn check_too_slow(label: &str, solution: &Value) -> bool {
    let verdict = &solution["failures"][0]["verdict"];
    let is_found = verdict == "TLE";
    if !is_found {
        let verdict = verdict.as_str().unwrap_or("no failure");
        let shape = &solution["growth"]["shape"];
        println!("  miss: {label} is too slow, but got {verdict} (worst on {shape})");
    }
    is_found
}

fn measure(trial: &mut Trial, file: &str) -> Result<Value> {
    let (name, _) = split_name(file);
    let problem = trial.bench("growth", &[name])?;
    let solution = problem.pointer("/solutions/0").cloned();
    solution.ok_or_else(|| format!("the report on {file} has no solution").into())
}

fn write_problem(work: &WorkFolder, (file, input, bound, answer): &Program) -> Result<()> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/speed/growth");
    let source = fs::read_to_string(sources.join(file))?;
    let spec = input.spec.replace("MAX", &bound.to_string());
    let (name, extension) = split_name(file);
    let folder = format!("growth/problems/{name}");
    work.write(&format!("{folder}/main.{extension}"), &source)?;
    work.write(&format!("{folder}/input.spec"), &spec)?;
    work.write(&format!("growth/cases/{name}/1.in"), input.sample)?;
    work.write(
        &format!("growth/cases/{name}/1.out"),
        &format!("{answer}\n"),
    )
}

/// Splits a source's name into that of its problem and the extension.
fn split_name(file: &str) -> (&str, &str) {
    file.split_once('.').unwrap_or((file, ""))
}
