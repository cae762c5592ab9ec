//! The section that times what `audit` spends on a mutant.

use std::fs;

use crate::work_folder::WorkFolder;
use crate::{Result, timing};

pub fn mutants(work: &WorkFolder) -> Result<()> {
    write_problem(work)?;
    let audit = "runner -C audited audit -j 2 --time 10m --json audit.json";
    let plain = timing::median_time(work, "g++ -O2 rising.cpp -o plain", 5)?;
    // Blessing the answers has precompiled the standard header, as any first run does.
    let first = timing::time(work, audit)?;
    let second = timing::time(work, audit)?;
    let cold = timing::time(work, &format!("env RUNNER_CACHE_DIR=.empty {audit}"))?;
    let count = mutant_count(work)?;
    timing::print_table(
        &format!("An audit of {count} mutants"),
        &[
            ("g++ -O2 alone", plain),
            ("a mutant", first.each_of(count)),
            ("a mutant, from an empty cache", cold.each_of(count)),
        ],
    );
    timing::print_table(
        "The whole audit",
        &[("first run", first), ("again, unchanged", second)],
    );
    Ok(())
}

/// The problem has no validator, so no time goes to the search for proofs.
fn write_problem(work: &WorkFolder) -> Result<()> {
    let solution = include_str!("programs/rising.cpp");
    work.write("audited/problems/rising.cpp", solution)?;
    for case in 0..10 {
        let length = 1 + 3 * case;
        let mut input = format!("{length}\n");
        for index in 0..length {
            input += &format!("{} ", (index * index * 7 + case * 13) % 41 - 20);
        }
        work.write(&format!("audited/cases/rising/{case}.in"), &input)?;
    }
    work.shell("runner -C audited bless rising >/dev/null 2>&1")
}

fn mutant_count(work: &WorkFolder) -> Result<usize> {
    let json = fs::read(work.path("audited/audit.json"))?;
    let report: serde_json::Value = serde_json::from_slice(&json)?;
    let mutants = report["problems"][0]["mutants"].as_array();
    Ok(mutants.ok_or("the audit lists no mutants")?.len())
}
