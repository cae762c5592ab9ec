//! Keeps the start and the end of what a program writes to standard error.

/// Standard error, bounded: compilers put the cause first, and crashing programs last.
#[derive(Clone, Debug, Default)]
pub struct Stderr {
    head: Vec<u8>,
    tail: Vec<u8>,
    cut: bool,
    /// How many bytes were written, kept or not.
    pub length: u64,
}

impl Stderr {
    const KEPT: usize = 32 * 1024;

    pub fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        let (head, tail) = bytes.split_at(bytes.len().min(Self::KEPT - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(tail);
        if self.tail.len() > 2 * Self::KEPT {
            self.tail.drain(..self.tail.len() - Self::KEPT);
            self.cut = true;
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let gap = if self.cut { "\n…\n" } else { "" };
        [&self.head, gap.as_bytes(), &self.tail].concat()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}
