//! A linear recurrence, advanced by matrix powers. README.md derives it.

const MODULUS: u64 = 1_000_000_007;

type Vector = [u64; 4];
type Matrix = [Vector; 4];

/// Takes `[a(n), b(n), b(n − 1), s(n)]` to the same for n + 1, where
/// - a(n) counts the walks from a corner that end in its column,
/// - b(n) counts all walks from a corner,
/// - s(n) is the sum of a(i)·b(n − i) over the inner columns i.
const STEP: Matrix = [
    [2, 0, 0, 0], // a(n + 1) = 2a(n)
    [2, 2, 4, 0], // b(n + 1) = a(n + 1) + 2b(n) + 4b(n − 1)
    [0, 1, 0, 0], // b(n)
    [0, 0, 2, 2], // s(n + 1) = a(2)·b(n − 1) + 2s(n)
];

/// The number of king's walks that visit each cell of a 2 × n grid once, modulo 10⁹ + 7.
///
/// Requires n ≥ 1. Time: O(log n). Memory: O(1).
pub fn count(n: u64) -> u64 {
    if n == 1 {
        // The formula needs four distinct corners.
        return 2;
    }
    let two_columns = [2, 6, 1, 0];
    let [_, from_corner, _, from_inside] = advance(two_columns, n - 2);
    (4 * from_corner + 8 * from_inside) % MODULUS
}

/// `STEP^steps · state`, by repeated squaring.
fn advance(mut state: Vector, mut steps: u64) -> Vector {
    let mut power = STEP;
    while steps > 0 {
        if steps % 2 == 1 {
            state = power.map(|row| dot(row, state));
        }
        power = power.map(|row| std::array::from_fn(|j| dot(row, power.map(|other| other[j]))));
        steps /= 2;
    }
    state
}

fn dot(left: Vector, right: Vector) -> u64 {
    // Four products of residues stay below 2⁶², so one reduction is enough.
    left.iter().zip(right).map(|(x, y)| x * y).sum::<u64>() % MODULUS
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every walk on from `cell`. Cell 2c + r is in column c and row r.
    fn brute_force(n: u64, cell: u64, painted: u64) -> u64 {
        let painted = painted | (1 << cell);
        if u64::from(painted.count_ones()) == 2 * n {
            return 1;
        }
        (0..2 * n)
            .filter(|next| painted & (1 << next) == 0 && (next / 2).abs_diff(cell / 2) <= 1)
            .map(|next| brute_force(n, next, painted))
            .sum()
    }

    #[test]
    fn matches_brute_force() {
        for n in 1..=9 {
            let walks: u64 = (0..2 * n).map(|start| brute_force(n, start, 0)).sum();
            assert_eq!(count(n), walks, "n = {n}");
        }
    }

    #[test]
    fn matches_the_published_values() {
        // Twice OEIS A339760.
        let totals = [2, 24, 96, 416, 1536, 5504, 18944, 64000, 212992];
        for (n, total) in (1..).zip(totals) {
            assert_eq!(count(n), total, "n = {n}");
        }
        assert_eq!(count(22), 359635897);
        assert_eq!(count(1000), 379534450);
    }

    /// The solution does not use this recurrence, so it checks sizes that brute force cannot reach.
    #[test]
    fn totals_obey_their_own_recurrence() {
        let limit = 10u64.pow(18);
        for n in (6..1000).chain(limit - 1000..=limit) {
            let t = |back| count(n - back);
            assert_eq!(
                (t(0) + 8 * t(2) + 8 * t(3)) % MODULUS,
                (6 * t(1) + 16 * t(4)) % MODULUS,
                "n = {n}"
            );
        }
    }
}
