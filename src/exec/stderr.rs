//! Keeps the start and the end of what a program writes to standard error.

/// Standard error, bounded: compilers put the cause first, and crashing programs last.
#[derive(Clone, Debug, Default)]
pub struct Stderr {
    head: Vec<u8>,
    tail: Vec<u8>,
    /// How many bytes were written, kept or not.
    pub length: u64,
}

impl Stderr {
    /// How many bytes are kept at each end.
    const KEPT: usize = 512 * 1024;
    /// How many bytes at each end are enough to explain a failure.
    const BRIEF: usize = 32 * 1024;

    pub fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        let (head, tail) = bytes.split_at(bytes.len().min(Self::KEPT - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(tail);
        if self.tail.len() > 2 * Self::KEPT {
            self.tail.drain(..self.tail.len() - Self::KEPT);
        }
    }

    /// All that was kept, with a mark where the middle is missing.
    pub fn whole(&self) -> Vec<u8> {
        let kept = self.head.len() + self.tail.len();
        let is_cut = (kept as u64) < self.length;
        let gap = if is_cut { GAP } else { "" };
        [&self.head, gap.as_bytes(), &self.tail].concat()
    }

    /// The start and the end.
    pub fn bytes(&self) -> Vec<u8> {
        let whole = self.whole();
        if whole.len() <= 3 * Self::BRIEF {
            return whole;
        }
        let end = &whole[whole.len() - Self::BRIEF..];
        [&whole[..Self::BRIEF], GAP.as_bytes(), end].concat()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

const GAP: &str = "\n…\n";
