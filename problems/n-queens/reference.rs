//! Writes the answer that is too large to store. It shares nothing with the solution: it walks the
//! permutations by swapping, tests each pair of queens, and sorts the boards at the end.

use std::io;

fn main() {
    let input = io::read_to_string(io::stdin()).expect("the input is text");
    let n: usize = input.trim().parse().expect("the input is n");
    let mut boards = Vec::new();
    permute(&mut Vec::from_iter(0..n), 0, &mut boards);
    boards.sort();

    let mut answer = format!("{}\n", boards.len());
    for board in boards {
        answer.push('\n');
        for column in board {
            answer += &format!("{}Q{}\n", ".".repeat(column), ".".repeat(n - 1 - column));
        }
    }
    print!("{answer}");
}

/// Tries each order of the columns from `row` on, where the queens above are at peace.
fn permute(columns: &mut Vec<usize>, row: usize, boards: &mut Vec<Vec<usize>>) {
    if row == columns.len() {
        boards.push(columns.clone());
    }
    for other in row..columns.len() {
        columns.swap(row, other);
        if (0..row).all(|above| columns[above].abs_diff(columns[row]) != row - above) {
            permute(columns, row + 1, boards);
        }
        columns.swap(row, other);
    }
}
