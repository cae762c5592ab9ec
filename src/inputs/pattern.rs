//! What a text may look like, as in `s in [A-Z][a-z]{0,19} | none`.
//!
//! A [`Pattern`] has alternatives, and each is a row of [`Piece`]s: a class of bytes, and how many
//! of them. The parser refuses a row in which a byte could belong to either of two pieces. So
//! matching never has to go back, and a [`Cursor`] can follow a text of any length as it streams by.

use super::expr::{Expr, Slot};

#[derive(Clone, Debug)]
pub struct Pattern {
    pub alternatives: Vec<Vec<Piece>>,
}

#[derive(Clone, Debug)]
pub struct Piece {
    /// In the order in which they were typed. The first is the plainest.
    pub bytes: Vec<u8>,
    holds: Box<[bool; 256]>,
    pub least: Expr,
    pub most: Expr,
}

impl Piece {
    /// One of `bytes`, once.
    pub fn new(typed: &[u8]) -> Self {
        let mut bytes = Vec::new();
        let mut holds = Box::new([false; 256]);
        for &byte in typed {
            if !std::mem::replace(&mut holds[usize::from(byte)], true) {
                bytes.push(byte);
            }
        }
        Self {
            bytes,
            holds,
            least: Expr::Number(1),
            most: Expr::Number(1),
        }
    }

    pub fn holds(&self, byte: u8) -> bool {
        self.holds[usize::from(byte)]
    }

    /// The least and the most bytes that it takes. A count that cannot be computed allows none.
    pub fn counts(&self, values: &[i128]) -> (i128, i128) {
        let counts = self.least.value(values).zip(self.most.value(values));
        counts.map_or((1, 0), |(least, most)| (least.max(0), most))
    }
}

/// Whether some byte could be either the last of one piece or the first of a later one.
pub fn is_ambiguous(pieces: &[Piece]) -> bool {
    for (at, piece) in pieces.iter().enumerate() {
        if piece.least == piece.most {
            continue;
        }
        for later in &pieces[at + 1..] {
            if later.bytes.iter().any(|&byte| piece.holds(byte)) {
                return true;
            }
            if matches!(later.least, Expr::Number(1..)) {
                break;
            }
        }
    }
    false
}

impl Pattern {
    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.alternatives.iter().flatten()
    }

    /// A text with spaces can only end where its line does.
    pub fn has_space(&self) -> bool {
        self.pieces().any(|piece| piece.holds(b' '))
    }

    pub fn variables(&self) -> Vec<Slot> {
        let mut all = Vec::new();
        for piece in self.pieces() {
            all.extend(piece.least.variables());
            all.extend(piece.most.variables());
        }
        all
    }

    /// The lengths of its shortest and its longest text.
    pub fn lengths(&self) -> (Expr, Expr) {
        let mut shortest: Option<Expr> = None;
        let mut longest: Option<Expr> = None;
        for pieces in &self.alternatives {
            let total = |count: fn(&Piece) -> &Expr| {
                let counts = pieces.iter().map(|piece| count(piece).clone());
                counts.reduce(|a, b| a + b).unwrap_or(Expr::Number(0))
            };
            let least = total(|piece| &piece.least);
            let most = total(|piece| &piece.most);
            shortest = Some(shortest.map_or(least.clone(), |other| other.min(least)));
            longest = Some(longest.map_or(most.clone(), |other| other.max(most)));
        }
        let or_zero = |length: Option<Expr>| length.unwrap_or(Expr::Number(0));
        (or_zero(shortest), or_zero(longest))
    }

    pub fn matches(&self, text: &[u8], values: &[i128]) -> bool {
        self.alternatives.iter().any(|pieces| {
            let mut cursor = Cursor::default();
            cursor.feed(pieces, text, values);
            cursor.is_complete(pieces, values)
        })
    }
}

/// How far a text has got in one alternative.
#[derive(Clone, Default)]
pub struct Cursor {
    piece: usize,
    /// How many bytes that piece has taken.
    taken: i128,
    /// How many bytes of the text fit.
    pub matched: u64,
    pub has_failed: bool,
}

impl Cursor {
    /// Follows the next part of the text.
    pub fn feed(&mut self, pieces: &[Piece], mut part: &[u8], values: &[i128]) {
        while !part.is_empty() && !self.has_failed {
            let Some(piece) = pieces.get(self.piece) else {
                self.has_failed = true;
                return;
            };
            let (least, most) = piece.counts(values);
            let room = (most - self.taken).clamp(0, part.len() as i128) as usize;
            let stranger = part[..room].iter().position(|&byte| !piece.holds(byte));
            let length = stranger.unwrap_or(room);
            self.taken += length as i128;
            self.matched += length as u64;
            part = &part[length..];
            if !part.is_empty() {
                self.has_failed = !(least..=most).contains(&self.taken);
                self.piece += 1;
                self.taken = 0;
            }
        }
    }

    /// Whether the text may end here.
    pub fn is_complete(&self, pieces: &[Piece], values: &[i128]) -> bool {
        let mut taken = self.taken;
        let mut rest = pieces.iter().skip(self.piece);
        let is_filled = rest.all(|piece| {
            let (least, most) = piece.counts(values);
            (least..=most).contains(&std::mem::take(&mut taken))
        });
        is_filled && !self.has_failed
    }
}
