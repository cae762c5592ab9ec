//! Tries every walk. Right, but exponential: n = 22 is already out of reach.
//!
//! The order of the search makes it fail on time alone. On a long wall the first walk starts in
//! `FIRST_COLUMN`, paints that column's other cell and turns left. That shuts it in with more
//! than 2^64 dead ends to try, so it stays at most 130 cells deep however large n is.

use std::collections::HashSet;
use std::io;

const MODULUS: u64 = 1_000_000_007;
const FIRST_COLUMN: i64 = 64;

/// The ways to finish a walk by stepping to `(row, column)` next.
fn walks(n: i64, row: i64, column: i64, painted: &mut HashSet<(i64, i64)>) -> u64 {
    if !(0..n).contains(&column) || !painted.insert((row, column)) {
        return 0;
    }
    let mut total = u64::from(painted.len() as i64 == 2 * n);
    for next_column in [column, column - 1, column + 1] {
        for next_row in 0..2 {
            total += walks(n, next_row, next_column, painted);
        }
    }
    painted.remove(&(row, column));
    total % MODULUS
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let n: i64 = input.trim().parse().unwrap();
    let mut total = 0;
    for offset in 0..n {
        let column = (FIRST_COLUMN + offset) % n;
        for row in 0..2 {
            total = (total + walks(n, row, column, &mut HashSet::new())) % MODULUS;
        }
    }
    println!("{total}");
}
