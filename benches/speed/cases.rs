//! Writes the cases that the benchmark judges.

use crate::Result;
use crate::work_folder::WorkFolder;

/// Writes cases for `programs/sum.c`, which adds two numbers.
pub fn write_sums(work: &WorkFolder, folder: &str, count: usize) -> Result<()> {
    for n in 1..=count {
        work.write(&format!("{folder}/{n}.in"), &format!("{n} {}\n", 2 * n))?;
        work.write(&format!("{folder}/{n}.out"), &format!("{}\n", 3 * n))?;
    }
    Ok(())
}

/// Writes 20 cases for `programs/large.c`. In the answers, `separator` follows each number.
pub fn write_large(work: &WorkFolder, folder: &str, separator: &str) -> Result<()> {
    let answer = large_text(separator);
    for n in 1..=20 {
        work.write(&format!("{folder}/{n}.in"), "\n")?;
        work.write(&format!("{folder}/{n}.out"), &answer)?;
    }
    Ok(())
}

/// Writes 20 cases of 16 MB for `programs/copy.c`. No two inputs are the same.
pub fn write_copies(work: &WorkFolder, folder: &str) -> Result<()> {
    let numbers = large_text("\n");
    for n in 1..=20 {
        let text = format!("{n}\n{numbers}");
        work.write(&format!("{folder}/{n}.in"), &text)?;
        work.write(&format!("{folder}/{n}.out"), &text)?;
    }
    Ok(())
}

fn large_text(separator: &str) -> String {
    let mut block = String::new();
    for number in 1_000_000..1_008_000 {
        block.push_str(&number.to_string());
        block.push_str(separator);
    }
    block.repeat(250)
}
