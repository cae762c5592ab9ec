//! Random choices that are the same on every machine.
//!
//! Users' generated cases depend on each step of this, so it uses integers alone, and no library.

use super::expr::Interval;

/// The SplitMix64 generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A fraction of one, in units of 2^-64.
    #[inline]
    pub fn fraction(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.0;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// An index into a list of this length, or 0 if that is empty.
    #[inline]
    pub fn below(&mut self, length: usize) -> usize {
        ((u128::from(self.fraction()) * length as u128) >> 64) as usize
    }

    #[inline]
    pub fn within(&mut self, range: Interval) -> i128 {
        at_fraction(range, self.fraction())
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// `items` must not be empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 1..items.len() {
            items.swap(at, self.below(at + 1));
        }
    }
}

/// The member of a range that lies this far along it. The range must not be empty.
#[inline]
pub fn at_fraction(range: Interval, fraction: u64) -> i128 {
    let count = range.high.abs_diff(range.low) + 1;
    let fraction = u128::from(fraction);
    let offset = fraction * (count >> 64) + ((fraction * u128::from(count as u64)) >> 64);
    range.low + offset as i128
}
