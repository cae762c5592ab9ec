//! The steps that make a test shorter, each keeping its counts right.

use std::cmp::Reverse;
use std::ops::Range;

use super::chunks::{chunks, partial_chunks};
use super::removal::{References, Removal};
use crate::inputs::format::{
    Dimension, Field, Height, IndexColumn, Nest, Place, Profile, Test, Width,
};
use crate::inputs::tokens::Line;

/// A dimension is worked on position by position, so a larger one is left as it is.
const MAX_POSITIONS: usize = 2_000_000;
/// Every pair of positions is tried, so this is done only in small dimensions.
const MAX_PAIRED_POSITIONS: usize = 12;

#[derive(Clone, Debug)]
pub enum Cut {
    /// Drops these positions from everything that the field counts.
    Positions(Field, Range<usize>, References),
    /// Drops one position from the first thing that the field counts, and another from the rest.
    /// A square grid can so lose a row and a column of different numbers.
    PositionPair {
        field: Field,
        from_first: usize,
        from_rest: usize,
    },
    /// Merges the ends of these edges of the graph.
    Contract(IndexColumn, Range<usize>),
    /// Drops these lines from the part.
    Lines(usize, Range<usize>),
    /// Drops these tokens from the list that starts at the place.
    Tokens(Place, Range<usize>),
    /// Drops these items from the block whose items start at the place.
    Items(Nest, Place, Range<usize>),
    /// Drops these letters from the word at the place.
    Letters(Place, Range<usize>),
}

/// Lists the cuts of one test, those that drop the most first.
pub fn cuts(profile: &Profile, test: &Test) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for dimension in &profile.dimensions {
        cuts.extend(dimension_cuts(profile, dimension, test));
    }
    for (part, lines) in test.iter().enumerate() {
        cuts.extend(line_cuts(profile, part, lines));
        cuts.extend(token_cuts(profile, part, lines));
    }
    cuts.extend(letter_cuts(profile, test));
    cuts.sort_by_key(|cut| Reverse(cut.boldness()));
    cuts
}

fn dimension_cuts(profile: &Profile, dimension: &Dimension, test: &Test) -> Vec<Cut> {
    let mut cuts = Vec::new();
    let Some(&field) = dimension.fields.first() else {
        return cuts;
    };
    let size = field.size(test).unwrap_or(0);
    if size <= dimension.min_size || size > MAX_POSITIONS {
        return cuts;
    }
    let treatments = reference_treatments(profile, dimension);
    for range in chunks(size) {
        for &references in &treatments {
            cuts.push(Cut::Positions(field, range.clone(), references));
        }
    }
    for &graph in profile
        .graphs
        .iter()
        .filter(|graph| dimension.has(graph.field))
    {
        let edge_count = test[graph.column.part].len();
        cuts.extend(chunks(edge_count).map(|range| Cut::Contract(graph, range)));
    }
    if dimension.fields.len() > 1 && size <= MAX_PAIRED_POSITIONS {
        for from_first in 0..size {
            cuts.extend((0..size).map(|from_rest| Cut::PositionPair {
                field,
                from_first,
                from_rest,
            }));
        }
    }
    cuts
}

/// The ways worth trying to treat the numbers that refer to positions of `dimension`.
fn reference_treatments(profile: &Profile, dimension: &Dimension) -> Vec<References> {
    let refers_to_it = |index: &IndexColumn| dimension.has(index.field);
    let has_references = profile.indices.iter().any(refers_to_it);
    let mut treatments = Vec::new();
    if profile.graphs.iter().any(refers_to_it) {
        treatments.push(References::DropEdges);
    }
    let is_in_block = |index: &IndexColumn| {
        matches!(
            profile.layout.parts[index.column.part].width,
            Width::Nested(_)
        )
    };
    if profile
        .indices
        .iter()
        .any(|it| refers_to_it(it) && is_in_block(it))
    {
        treatments.push(References::DropItems);
    }
    if has_references {
        treatments.extend([References::Follow, References::Clamp]);
    }
    if !has_references || profile.has_validator {
        treatments.push(References::Keep);
    }
    treatments
}

/// Lists the cuts of a part whose lines nothing counts.
fn line_cuts(profile: &Profile, part: usize, lines: &[Line]) -> Vec<Cut> {
    let is_free = profile.unexplained.free_parts.contains(&part);
    if !is_free || profile.layout.parts[part].height != Height::Rest {
        return Vec::new();
    }
    partial_chunks(lines.len())
        .map(|range| Cut::Lines(part, range))
        .collect()
}

/// Lists the cuts of a part whose lines are lists that no header counts.
fn token_cuts(profile: &Profile, part: usize, lines: &[Line]) -> Vec<Cut> {
    let is_free = profile.unexplained.free_parts.contains(&part);
    let is_frozen = profile.unexplained.frozen.iter().any(|it| it.part == part);
    let mut cuts = Vec::new();
    for (line, tokens) in lines.iter().enumerate() {
        let place = |index| Place { part, line, index };
        match profile.layout.parts[part].width {
            Width::Nested(nest) if !is_frozen => {
                let ranges = chunks(nest.count(tokens).unwrap_or(0));
                cuts.extend(ranges.map(|range| Cut::Items(nest, place(nest.head), range)));
            }
            Width::Free | Width::Ragged if is_free => {
                cuts.extend(partial_chunks(tokens.len()).map(|range| Cut::Tokens(place(0), range)));
            }
            _ => {}
        }
    }
    cuts
}

fn letter_cuts(profile: &Profile, test: &Test) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for column in &profile.unexplained.free_words {
        for place in column.places(&profile.layout, test) {
            let length = place.token(test).len();
            cuts.extend(partial_chunks(length).map(|range| Cut::Letters(place, range)));
        }
    }
    cuts
}

impl Cut {
    /// Gives `None` if the cut cannot be made.
    pub fn apply(&self, profile: &Profile, test: &Test) -> Option<Test> {
        match self.clone() {
            Self::Positions(field, range, references) => {
                Removal::of_range(profile, field, range, references, test)?.apply(test)
            }
            Self::PositionPair {
                field,
                from_first,
                from_rest,
            } => Removal::of_pair(profile, field, from_first, from_rest, test)?.apply(test),
            Self::Contract(graph, range) => {
                Removal::by_contracting(profile, graph, range, test)?.apply(test)
            }
            Self::Lines(part, range) => Some(without_lines(test, part, range)),
            Self::Tokens(start, range) => Some(without_tokens(test, start, range)),
            Self::Items(nest, start, range) => {
                let tokens = range.start * nest.item..range.end * nest.item;
                let mut shorter = without_tokens(test, start, tokens);
                nest.recount(&mut shorter[start.part][start.line]);
                Some(shorter)
            }
            Self::Letters(place, range) => Some(without_letters(test, place, range)),
        }
    }

    /// How many items it drops. Pairs are so many that they are left until the last.
    fn boldness(&self) -> usize {
        match self {
            Self::Positions(_, range, _)
            | Self::Contract(_, range)
            | Self::Lines(_, range)
            | Self::Tokens(_, range)
            | Self::Items(_, _, range)
            | Self::Letters(_, range) => range.len(),
            Self::PositionPair { .. } => 0,
        }
    }
}

fn without_lines(test: &Test, part: usize, range: Range<usize>) -> Test {
    let mut shorter = test.clone();
    shorter[part].drain(range);
    shorter
}

fn without_tokens(test: &Test, start: Place, range: Range<usize>) -> Test {
    let mut shorter = test.clone();
    let line = &mut shorter[start.part][start.line];
    line.drain(start.index + range.start..start.index + range.end);
    shorter
}

fn without_letters(test: &Test, place: Place, range: Range<usize>) -> Test {
    let mut word = place.token(test).to_vec();
    word.drain(range);
    let mut shorter = test.clone();
    place.set(&mut shorter, word.into());
    shorter
}
