//! Backtracking row by row, with the attacked squares of a row as bit masks.

/// The column of the queen in each row.
pub type Board = Vec<u8>;

/// Every n × n board of n queens in which none attacks another, in lexicographic order.
///
/// Time: O(n!), about 4.7 million steps for n = 13. Memory: O(n) for each board.
pub fn boards(n: usize) -> Vec<Board> {
    let mut found = Vec::new();
    extend(&mut Vec::new(), (1 << n) - 1, 0, 0, &mut found);
    found
}

/// Completes `board` in every way. `unused` holds the columns without a queen; `leftward` and
/// `rightward` hold the squares of the next row that are attacked along a diagonal.
fn extend(board: &mut Board, unused: u32, leftward: u32, rightward: u32, found: &mut Vec<Board>) {
    if unused == 0 {
        found.push(board.clone());
        return;
    }
    let mut safe = unused & !(leftward | rightward);
    while safe != 0 {
        // Taking the lowest column first yields the boards already sorted.
        let column = safe.trailing_zeros();
        let queen = 1 << column;
        safe ^= queen;
        board.push(column as u8);
        extend(
            board,
            unused ^ queen,
            (leftward | queen) >> 1,
            (rightward | queen) << 1,
            found,
        );
        board.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_peaceful(board: &Board) -> bool {
        (0..board.len()).all(|row| {
            (0..row).all(|above| {
                let gap = usize::from(board[row].abs_diff(board[above]));
                gap != 0 && gap != row - above
            })
        })
    }

    /// Tries all n^n boards with one queen in each row, in lexicographic order.
    fn brute_force(n: usize) -> Vec<Board> {
        let decode = |code: usize| {
            (0..n as u32)
                .rev()
                .map(|digit| (code / n.pow(digit) % n) as u8)
                .collect()
        };
        (0..n.pow(n as u32))
            .map(decode)
            .filter(is_peaceful)
            .collect()
    }

    #[test]
    fn matches_brute_force() {
        for n in 1..=7 {
            assert_eq!(boards(n), brute_force(n), "n = {n}");
        }
    }

    /// Valid, distinct and as many as OEIS A000170 says: so the list is complete.
    #[test]
    fn lists_the_published_number_of_boards_in_order() {
        let counts = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712];
        for (n, count) in (1..).zip(counts) {
            let found = boards(n);
            assert_eq!(found.len(), count, "n = {n}");
            assert!(found.is_sorted_by(|a, b| a < b), "n = {n}");
            for board in &found {
                assert_eq!(board.len(), n);
                assert!(board.iter().all(|&column| usize::from(column) < n));
                assert!(is_peaceful(board), "{board:?}");
            }
        }
    }
}
