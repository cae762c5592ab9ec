//! Blocks that state their own size, such as `k a1 … ak`, or `k` and then `k` lines.
//!
//! A test holds each block as one line of tokens, however many lines it has in the input.

use crate::inputs::tokens::{Line, number_at, to_token};

/// A block has a head, one of whose tokens counts the items that follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nest {
    /// How many tokens the head has.
    pub head: usize,
    pub count_at: usize,
    /// How many tokens each item has.
    pub item: usize,
    pub body: Body,
}

/// Where the items of a block are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    SameLine,
    NextLine,
    LineEach,
}

const LONGEST_HEAD: usize = 4;
const LONGEST_ITEM: usize = 4;

impl Nest {
    /// Every shape of block that is looked for, the likeliest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let mut nests = Vec::new();
        for body in [Body::SameLine, Body::NextLine, Body::LineEach] {
            for item in 1..=LONGEST_ITEM {
                for head in 1..=LONGEST_HEAD {
                    nests.extend((0..head).map(|count_at| Self {
                        head,
                        count_at,
                        item,
                        body,
                    }));
                }
            }
        }
        nests.into_iter()
    }

    /// How many items the block that starts with `line` says it has.
    pub fn count(self, line: &Line) -> Option<usize> {
        number_at(line, self.count_at)?.try_into().ok()
    }

    /// Makes the head of `block` agree with its items again.
    pub fn recount(self, block: &mut Line) {
        block[self.count_at] = to_token((block.len() - self.head) / self.item);
    }

    /// Takes the lines of one block off the start of `rest`.
    pub fn take<'a>(self, rest: &mut &'a [Line]) -> Option<&'a [Line]> {
        let (first, after) = rest.split_first()?;
        let count = self.count(first)?;
        let tokens = count.checked_mul(self.item)?;
        let (first_width, lines, width) = match self.body {
            Body::SameLine => (tokens.checked_add(self.head)?, 0, 0),
            Body::NextLine => (self.head, 1, tokens),
            Body::LineEach => (self.head, count, self.item),
        };
        let body = after.get(..lines)?;
        if first.len() != first_width || body.iter().any(|line| line.len() != width) {
            return None;
        }
        rest.split_off(..lines + 1)
    }

    /// The blocks at the start of `lines`, each as its own lines.
    pub fn blocks(self, mut lines: &[Line]) -> impl Iterator<Item = &[Line]> {
        std::iter::from_fn(move || self.take(&mut lines))
    }

    /// The lines that `block` has in the input.
    pub fn spread(self, block: &Line) -> Vec<Line> {
        let (head, items) = block.split_at(self.head.min(block.len()));
        match self.body {
            Body::SameLine => vec![block.clone()],
            Body::NextLine => vec![head.to_vec(), items.to_vec()],
            Body::LineEach => {
                let lines = std::iter::once(head).chain(items.chunks(self.item));
                lines.map(<[_]>::to_vec).collect()
            }
        }
    }
}
