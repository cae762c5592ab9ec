//! Times a class under `contains`, where each input is typed in, against the same under `lines`.

use crate::timing::Comparison;
use crate::work_folder::WorkFolder;
use crate::{Result, cases};

const SUM_C: &str = r#"#include <stdio.h>
int main(void) { int a, b; printf("Two numbers: "); scanf("%d %d", &a, &b); printf("%d\n", a + b); }
"#;
const SUM_PY: &str = "print(sum(map(int, input('Two numbers: ').split())))\n";

pub fn class(work: &WorkFolder) -> Result<()> {
    work.write("prompts/runner.toml", "")?;
    cases::write_sums(work, "prompts/cases/sum", 10)?;
    for (extension, comment, source) in [("c", "//", SUM_C), ("py", "#", SUM_PY)] {
        for student in 1..=30 {
            // Half are wrong, since a failure under `contains` is run a second time.
            let source = match student % 2 {
                0 => source.to_owned(),
                _ => source.replace("a + b", "a - b").replace("sum(", "min("),
            };
            let file = format!("prompts/{extension}/{student}/sum.{extension}");
            work.write(&file, &format!("{comment} student {student}\n{source}"))?;
        }
        let grade = format!("runner -C prompts grade {extension} -j 2 --fresh --compare");
        Comparison::new(&format!(
            "30 students who prompt, in .{extension}, on 10 cases"
        ))
        .command("lines", &format!("{grade} lines"))
        .command("contains", &format!("{grade} contains"))
        .run(work, 3)?;
    }
    Ok(())
}
