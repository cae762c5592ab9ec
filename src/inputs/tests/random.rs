//! Seeded random pieces of input, for the generators.

pub struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// Picks a number from `low` to `high`, both included.
    pub fn pick(&mut self, low: i64, high: i64) -> i64 {
        self.state = self
            .state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let mixed = (self.state ^ (self.state >> 29)).wrapping_mul(0xbf58476d1ce4e5b9) >> 24;
        low + mixed as i64 % (high - low + 1)
    }

    pub fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.pick(0, choices.len() as i64 - 1) as usize]
    }

    pub fn values(&mut self, length: i64, low: i64, high: i64) -> Vec<i64> {
        (0..length).map(|_| self.pick(low, high)).collect()
    }

    /// The numbers from 1 to `length`, in any order.
    pub fn permutation(&mut self, length: i64) -> Vec<i64> {
        let mut values: Vec<i64> = (1..=length).collect();
        values.sort_by_cached_key(|_| self.pick(0, 1 << 30));
        values
    }

    pub fn list(&mut self, length: i64, low: i64, high: i64) -> String {
        let values: Vec<String> = (0..length)
            .map(|_| self.pick(low, high).to_string())
            .collect();
        values.join(" ")
    }

    pub fn word(&mut self, length: i64, letters: &str) -> String {
        let mut word = String::new();
        for _ in 0..length {
            let at = self.pick(0, letters.len() as i64 - 1) as usize;
            word.push_str(&letters[at..=at]);
        }
        word
    }

    /// Makes `count` lines. `line` is given the index of each.
    pub fn lines(&mut self, count: i64, mut line: impl FnMut(&mut Self, i64) -> String) -> String {
        (0..count).map(|index| line(self, index) + "\n").collect()
    }
}
