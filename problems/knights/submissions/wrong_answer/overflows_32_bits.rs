//! A sound row-by-row method that counts in 32 bits. The samples fit; `8 16` does not.

use std::collections::BTreeMap;
use std::io;
use std::num::Wrapping;

/// The mistake. It wraps, as C's `unsigned` does, so that no build of it panics.
type Count = Wrapping<u32>;

fn count(n: usize, k: usize) -> Count {
    // For the last two rows, the ways to reach them with each number of knights.
    let mut start = vec![Wrapping(0); k + 1];
    start[0] = Wrapping(1);
    let mut states = BTreeMap::from([((0u32, 0u32), start)]);
    for _ in 0..n {
        let mut next = BTreeMap::new();
        for (&(last, before), ways) in &states {
            let safe =
                ((1 << n) - 1) & !((last << 2) | (last >> 2) | (before << 1) | (before >> 1));
            let mut row: u32 = safe;
            loop {
                let sums: &mut Vec<Count> = next
                    .entry((row, last))
                    .or_insert_with(|| vec![Wrapping(0); k + 1]);
                for (sum, way) in sums.iter_mut().skip(row.count_ones() as usize).zip(ways) {
                    *sum += way;
                }
                if row == 0 {
                    break;
                }
                row = (row - 1) & safe;
            }
        }
        states = next;
    }
    states.values().map(|ways| ways[k]).sum()
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut tokens = input.split_whitespace();
    let n: usize = tokens.next().unwrap().parse().unwrap();
    match tokens.next().unwrap().parse() {
        Ok(k) if k <= n * n => println!("{}", count(n, k)),
        _ => println!("0"),
    }
}
