//! Validating and generating 16 MB by an input spec, beside programs that are written for the job.

use crate::Result;
use crate::timing::Comparison;
use crate::work_folder::WorkFolder;

/// Each name, its spec, and the constraints that make the largest input.
const SPECS: [(&str, &str, &str); 3] = [
    (
        "list",
        "n; a[n]; 1 <= n <= 1600000; 1 <= a <= 10^9",
        "n = 1600000",
    ),
    (
        "tree",
        "n q; repeat n - 1 { u v }; repeat q { either { 1 l r x } or { 2 l r } }
         1 <= n <= 400000; 1 <= q <= 500000; tree(n, u, v); 1 <= l <= r <= n; 1 <= x <= 10^9",
        "n = 400000; q = 500000",
    ),
    (
        "grid",
        "h w; repeat h { row }; 1 <= h, w <= 4000; row in [a-z]{w}",
        "h, w = 4000",
    ),
];

pub fn large_inputs(work: &WorkFolder) -> Result<()> {
    work.shell("g++ -O2 -std=c++17 draw.cpp -o draw && mkdir -p specs/cases")?;
    work.shell("cc -O2 -DNEXT=getchar_unlocked strict.c -o unlocked")?;
    for (name, spec, largest) in SPECS {
        work.write(&format!("specs/problems/{name}/input.spec"), spec)?;
        work.shell(&format!("cp sum.c specs/problems/{name}/main.c"))?;
        let runner = format!("runner -C specs spec {name}");
        let generate = format!("{runner} --generate --with \"{largest}\"");
        Comparison::new(&format!("Generating 16 MB: a {name}"))
            .command("C++", &format!("sh -c 'exec ./draw {name} > theirs.in'"))
            .command("runner", &format!("sh -c 'exec {generate} > ours.in'"))
            .run(work, 11)?;
        // Each validator reads what the other side generated, so a mistake in either stops the run.
        work.shell(&format!("./strict {name} ours.in"))?;
        Comparison::new(&format!("Validating 16 MB: a {name}"))
            .command("C", &format!("./strict {name} theirs.in"))
            .command("C, unlocked", &format!("./unlocked {name} theirs.in"))
            .command("runner", &format!("{runner} --check ../theirs.in"))
            .run(work, 31)?;
    }
    Ok(())
}
