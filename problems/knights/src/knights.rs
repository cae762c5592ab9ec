//! Dynamic programming over pairs of adjacent rows, joining two half-boards.
//!
//! No knight jumps over two whole rows. Once the middle two are fixed, the rows above them and
//! the rows below them are independent, and one table serves both sides.

/// A polynomial: entry k is the number of ways that use k knights.
type Ways = Vec<u64>;

/// Entry k is the number of ways to put k knights on an n × n board so that none attacks
/// another. The last entry is for the most knights that fit.
///
/// Time: O(n³·T + n⁴·P). Memory: O(4ⁿ + n²·P). P and T count the peaceful fillings of two and
/// of three adjacent rows: 28,561 and 456,980 for n = 10.
pub fn placements(n: usize) -> Ways {
    if n == 1 {
        // There is no pair of rows: the only square is empty or taken.
        return vec![1, 1];
    }
    let pairs = RowPairs::new(n);
    let outer_rows = n - 2;
    let mut above = vec![vec![1]; pairs.list.len()];
    for _ in 0..outer_rows / 2 {
        above = pairs.add_row(&above);
    }
    let taller = (outer_rows % 2 == 1).then(|| pairs.add_row(&above));
    let below = taller.as_ref().unwrap_or(&above);

    let mut total = Ways::new();
    for (&(upper, lower), ways_above) in pairs.list.iter().zip(&above) {
        let in_middle = knights_in(upper) + knights_in(lower);
        let ways_below = &below[pairs.index_of(lower, upper)];
        for (k, &ways) in ways_above.iter().enumerate() {
            add_shifted(&mut total, ways_below, in_middle + k, ways);
        }
    }
    total
}

/// The peaceful fillings of two adjacent rows, as bit masks, numbered densely.
struct RowPairs {
    width: usize,
    list: Vec<(usize, usize)>,
    index: Vec<u32>,
}

impl RowPairs {
    fn new(width: usize) -> Self {
        let mut list = Vec::new();
        let mut index = vec![0; 1 << (2 * width)];
        for near in 0..1 << width {
            for far in subsets(unattacked(width, near, 0)) {
                index[(far << width) | near] = list.len() as u32;
                list.push((near, far));
            }
        }
        Self { width, list, index }
    }

    fn index_of(&self, near: usize, far: usize) -> usize {
        // `add_row` varies `near` fastest, so it takes the low bits.
        self.index[(far << self.width) | near] as usize
    }

    /// Given, for each pair `(near, far)`, the ways to fill h rows on the side of `near`,
    /// returns the ways to fill h + 1. The pair's own knights are not counted.
    fn add_row(&self, beyond: &[Ways]) -> Vec<Ways> {
        let fill = |&(near, far): &(usize, usize)| {
            let mut ways = Ways::new();
            for row in subsets(unattacked(self.width, near, far)) {
                add_shifted(
                    &mut ways,
                    &beyond[self.index_of(row, near)],
                    knights_in(row),
                    1,
                );
            }
            ways
        };
        self.list.iter().map(fill).collect()
    }
}

/// The squares of a row that are safe from the knights one row away and two rows away.
fn unattacked(width: usize, near: usize, far: usize) -> usize {
    ((1 << width) - 1) & !((near << 2) | (near >> 2) | (far << 1) | (far >> 1))
}

fn knights_in(row: usize) -> usize {
    row.count_ones() as usize
}

/// Every subset of `mask`, largest first.
fn subsets(mask: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(mask), move |subset| {
        Some(subset.checked_sub(1)? & mask)
    })
}

/// `sum += factor · x^shift · term`
fn add_shifted(sum: &mut Ways, term: &[u64], shift: usize, factor: u64) {
    sum.resize(sum.len().max(shift + term.len()), 0);
    for (slot, ways) in sum[shift..].iter_mut().zip(term) {
        *slot += factor * ways;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Visits every placement that adds knights on squares from `first` on.
    fn brute_force(n: usize, first: usize, placed: &mut Vec<usize>, ways: &mut Ways) {
        ways.resize(ways.len().max(placed.len() + 1), 0);
        ways[placed.len()] += 1;
        for square in first..n * n {
            let attacks = |other: &usize| {
                (square / n).abs_diff(other / n) * (square % n).abs_diff(other % n) == 2
            };
            if !placed.iter().any(attacks) {
                placed.push(square);
                brute_force(n, square + 1, placed, ways);
                placed.pop();
            }
        }
    }

    #[test]
    fn matches_brute_force() {
        for n in 1..=6 {
            let mut ways = Ways::new();
            brute_force(n, 0, &mut Vec::new(), &mut ways);
            assert_eq!(placements(n), ways, "n = {n}");
        }
    }

    /// OEIS A244081.
    #[test]
    fn matches_the_published_rows() {
        let rows: [&[u64]; 6] = [
            &[1, 1],
            &[1, 4, 6, 4, 1],
            &[1, 9, 28, 36, 18, 2],
            &[1, 16, 96, 276, 412, 340, 170, 48, 6],
            &[
                1, 25, 252, 1360, 4436, 9386, 13384, 12996, 8526, 3679, 994, 158, 15, 1,
            ],
            &[
                1, 36, 550, 4752, 26133, 97580, 257318, 491140, 688946, 716804, 556274, 323476,
                141969, 47684, 12488, 2560, 393, 40, 2,
            ],
        ];
        for (n, row) in (1..).zip(rows) {
            assert_eq!(placements(n), row, "n = {n}");
        }
    }

    /// OEIS A141243.
    #[test]
    fn matches_the_published_sums() {
        let sums = [394631712, 101693175442, 50929053498909, 48988729226134301];
        for (n, sum) in (7..).zip(sums) {
            assert_eq!(placements(n).iter().sum::<u64>(), sum, "n = {n}");
        }
    }

    #[test]
    fn matches_known_chessboard_values() {
        let ways = placements(8);
        assert_eq!([ways[8], ways[16], ways[32]], [379978716, 13304668385, 2]);
        assert_eq!(ways.len(), 33);
    }
}
