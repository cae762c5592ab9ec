//! The steps that make a test shorter, each keeping its counts right.

use std::collections::BTreeSet;
use std::ops::Range;

use super::columns::{Column, Kind, Place};
use super::layout::{Count, Field, Height, Line, Test, Width, number, token};
use super::profile::Profile;
use super::rules::{Index, Rule, components, graphs};

/// A dimension is worked on position by position, so a larger one is left as it is.
const MAX_POSITIONS: usize = 2_000_000;

#[derive(Clone, Debug)]
pub enum Cut {
    /// Drops these positions from everything that the field counts.
    Positions(Field, Range<usize>, References),
    /// Drops one position from the first thing that the field counts, and another from the rest.
    Askew(Field, usize, usize),
    /// Merges the ends of these edges.
    Contract(Index, Range<usize>),
    Lines(usize, Range<usize>),
    /// From the place's line.
    Tokens(Place, Range<usize>),
    Letters(Place, Range<usize>),
}

/// What becomes of numbers that refer to positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum References {
    /// They follow their position, or move to a neighbour if it goes.
    Follow,
    /// As `Follow`, but an edge goes with either of its ends.
    DropEdges,
    /// They stay as they are, unless they would be out of range.
    Clamp,
    Keep,
}

/// Halves, then quarters, and so on down to single positions, each from the end.
pub fn chunks(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length.div_ceil(2).max(1)), |&size| {
        (size > 1).then(|| size.div_ceil(2))
    });
    sizes.flat_map(move |size| {
        (1..=length)
            .rev()
            .step_by(size)
            .map(move |end| end.saturating_sub(size)..end)
    })
}

/// The cuts of one test, the boldest first.
pub fn cuts(profile: &Profile, test: &Test) -> Vec<Cut> {
    let (layout, mut cuts) = (&profile.layout, Vec::new());
    let graphs = graphs(layout, &profile.indices);
    for dimension in &profile.dimensions {
        let Some(&field) = dimension.fields.first() else {
            continue;
        };
        let Some(size) = field
            .size(test)
            .filter(|&size| size > dimension.least && size <= MAX_POSITIONS)
        else {
            continue;
        };
        let is_ours = |index: &&Index| dimension.fields.contains(&index.field);
        let is_referred_to = profile.indices.iter().any(|index| is_ours(&index));
        let ways = [
            (
                References::DropEdges,
                graphs.iter().any(|index| is_ours(&index)),
            ),
            (References::Follow, is_referred_to),
            (References::Clamp, is_referred_to),
            (References::Keep, !is_referred_to || profile.has_validator),
        ];
        for range in chunks(size) {
            let ways = ways.iter().filter(|(_, applies)| *applies);
            cuts.extend(
                ways.map(|&(way, _)| (range.len(), Cut::Positions(field, range.clone(), way))),
            );
        }
        for &index in graphs.iter().filter(is_ours) {
            cuts.extend(
                chunks(test[index.column.part].len())
                    .map(|range| (range.len(), Cut::Contract(index, range))),
            );
        }
        if dimension.fields.len() > 1 && size <= 12 {
            cuts.extend(
                (0..size * size).map(|pair| (0, Cut::Askew(field, pair / size, pair % size))),
            );
        }
    }
    let partial = |length: usize| chunks(length).filter(move |range| range.len() < length);
    for (part, (shape, lines)) in layout.parts.iter().zip(test).enumerate() {
        let is_loose = profile.loose_parts.contains(&part);
        if is_loose && shape.height == Height::Rest {
            // The last line may mark the end.
            let length = lines
                .len()
                .saturating_sub(usize::from(!profile.has_validator && is_end_mark(lines)));
            cuts.extend(partial(length).map(|range| (range.len(), Cut::Lines(part, range))));
        }
        let index = usize::from(shape.width == Width::Prefixed);
        if index == 1 || (is_loose && matches!(shape.width, Width::Free | Width::Ragged)) {
            for (line, tokens) in lines.iter().enumerate() {
                let place = Place { part, line, index };
                cuts.extend(
                    partial(tokens.len() - index)
                        .map(|range| (range.len(), Cut::Tokens(place, range))),
                );
            }
        }
    }
    for place in profile
        .loose_words
        .iter()
        .flat_map(|column| column.places(layout, test))
    {
        cuts.extend(
            partial(place.of(test).len()).map(|range| (range.len(), Cut::Letters(place, range))),
        );
    }
    cuts.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
    cuts.into_iter().map(|(_, cut)| cut).collect()
}

fn is_end_mark(lines: &[Line]) -> bool {
    lines.last().is_some_and(|line| {
        line.iter()
            .all(|token| number(token).is_none_or(|value| value <= 0))
    })
}

impl Cut {
    /// `None` if it cannot be made. What it gives must still be allowed by the profile.
    pub fn apply(&self, profile: &Profile, test: &Test) -> Option<Test> {
        let mut test = test.clone();
        match self.clone() {
            Self::Positions(field, range, references) => {
                let heirs = (0..field.size(&test)?)
                    .map(|at| Some(at).filter(|at| !range.contains(at)))
                    .collect();
                Removal {
                    profile,
                    field,
                    heirs,
                    first: None,
                    references,
                }
                .apply(&mut test)?;
            }
            Self::Askew(field, first, rest) => {
                let heirs = (0..field.size(&test)?)
                    .map(|at| Some(at).filter(|&at| at != rest))
                    .collect();
                Removal {
                    profile,
                    field,
                    heirs,
                    first: Some(first),
                    references: References::Follow,
                }
                .apply(&mut test)?;
            }
            Self::Contract(index, range) => {
                let roots = components(
                    index.field.size(&test)?,
                    index.edges(&test).take(range.end).skip(range.start),
                );
                let heirs = roots.into_iter().map(Some).collect();
                Removal {
                    profile,
                    field: index.field,
                    heirs,
                    first: None,
                    references: References::DropEdges,
                }
                .apply(&mut test)?;
            }
            Self::Lines(part, range) => drop(test[part].drain(range)),
            Self::Tokens(Place { part, line, index }, range) => {
                let tokens = &mut test[part][line];
                tokens.drain(range.start + index..range.end + index);
                if index == 1 {
                    tokens[0] = token(tokens.len() - 1);
                }
            }
            Self::Letters(place, range) => {
                let word = place.of(&test);
                let shorter = [&word[..range.start], &word[range.end..]].concat();
                place.set(&mut test, shorter.into());
            }
        }
        Some(test)
    }
}

/// Takes positions out of one dimension.
struct Removal<'a> {
    profile: &'a Profile,
    field: Field,
    /// For each position: itself if it stays, the one it is merged into, or none.
    heirs: Vec<Option<usize>>,
    /// The position that the first list loses instead.
    first: Option<usize>,
    references: References,
}

impl Removal<'_> {
    fn apply(&self, test: &mut Test) -> Option<()> {
        let (profile, layout) = (self.profile, &self.profile.layout);
        let tied = &profile.dimension(self.field)?.fields;
        let stays: Vec<bool> = self
            .heirs
            .iter()
            .enumerate()
            .map(|(at, heir)| *heir == Some(at))
            .collect();
        let gone = stays.iter().filter(|stays| !**stays).count();
        let mut done = BTreeSet::new();
        for graph in graphs(layout, &profile.indices) {
            if self.references == References::DropEdges && tied.contains(&graph.field) {
                self.drop_edges(graph, test)?;
                done.insert(graph.column.part);
            }
        }
        let mut first = self
            .first
            .map(|first| (0..stays.len()).map(|at| at != first).collect::<Vec<_>>());
        let mut next = || first.take().unwrap_or_else(|| stays.clone());
        for (part, shape) in layout.parts.iter().enumerate() {
            if let Height::Counted(count) = shape.height
                && tied.contains(&count.field)
                && !done.contains(&part)
            {
                test[part] = kept(&test[part], count, &next());
            }
            if let Width::Counted(count) = shape.width
                && tied.contains(&count.field)
            {
                let stays = next();
                test[part]
                    .iter_mut()
                    .for_each(|line| *line = kept(line, count, &stays));
            }
        }
        for (column, kind) in &profile.kinds {
            if let Kind::Text {
                length: Some(count),
                ..
            } = *kind
                && tied.contains(&count.field)
            {
                let stays = next();
                for place in column.places(layout, test).collect::<Vec<_>>() {
                    place.set(test, kept(place.of(test), count, &stays).into());
                }
            }
        }
        for &index in profile
            .indices
            .iter()
            .filter(|index| tied.contains(&index.field))
        {
            let is_size = index
                .column
                .field(layout)
                .is_some_and(|field| profile.dimension(field).is_some());
            if self.references != References::Keep && !is_size {
                self.renumber(index, &stays, test);
            }
        }
        (gone > 0)
            .then(|| reduce(profile, self.field, gone, test))
            .flatten()
    }

    /// Drops the edges that lose an end, and those that become loops or doubles.
    fn drop_edges(&self, graph: Index, test: &mut Test) -> Option<()> {
        let (part, mut seen) = (graph.column.part, BTreeSet::new());
        let (before, is_simple) = (
            test[part].len(),
            self.profile.rules.contains(&Rule::NoParallelEdges(graph)),
        );
        test[part].retain(|line| {
            let heir = |index: usize| *self.heirs.get(graph.position(line.get(index)?)?)?;
            heir(0).zip(heir(1)).is_some_and(|(a, b)| {
                (a != b || line[0] == line[1]) && (!is_simple || seen.insert((a.min(b), a.max(b))))
            })
        });
        match self.profile.layout.parts[part].height {
            Height::Counted(count)
                if !self
                    .profile
                    .dimension(self.field)?
                    .fields
                    .contains(&count.field) =>
            {
                reduce(self.profile, count.field, before - test[part].len(), test)
            }
            _ => Some(()),
        }
    }

    fn renumber(&self, index: Index, stays: &[bool], test: &mut Test) {
        let Index { column, base, .. } = index;
        let mut places: Vec<Place> = column.places(&self.profile.layout, test).collect();
        // How many of the positions up to each one stay.
        let ranks: Vec<usize> = (stays.iter())
            .scan(0, |rank, &stays| {
                *rank += usize::from(stays);
                Some(*rank)
            })
            .collect();
        let size = ranks.last().copied().unwrap_or_default();
        if self.is_permutation(column) && places.len() == size {
            places.sort_by_key(|place| number(place.of(test)));
            return places
                .into_iter()
                .zip(base..)
                .for_each(|(place, rank)| place.set(test, token(rank)));
        }
        for place in places {
            let Some(old) = index.position(place.of(test)) else {
                continue;
            };
            let rank = match self.references {
                References::Clamp => (old + 1).min(size),
                _ => ranks
                    .get(self.heirs.get(old).copied().flatten().unwrap_or(old))
                    .copied()
                    .unwrap_or(size),
            };
            place.set(test, token(rank.saturating_sub(1) as i64 + base));
        }
    }

    fn is_permutation(&self, column: Column) -> bool {
        self.profile.rules.contains(&Rule::Distinct(column))
            && !matches!(
                self.profile.layout.parts[column.part].width,
                Width::Fixed(2..) | Width::Tagged
            )
    }
}

/// The items at the positions that stay. A list of `n - 1` belongs to all positions but the first.
fn kept<T: Clone>(items: &[T], count: Count, stays: &[bool]) -> Vec<T> {
    let first = stays.iter().position(|&stays| stays).unwrap_or_default();
    let is_kept = |at: usize| match count.plus {
        ..0 => stays.get(at + 1) == Some(&true) && at + 1 != first,
        _ => stays.get(at / count.times) != Some(&false),
    };
    items
        .iter()
        .enumerate()
        .filter(|(at, _)| is_kept(*at))
        .map(|(_, item)| item.clone())
        .collect()
}

/// Lowers a count, and those tied to it.
fn reduce(profile: &Profile, field: Field, by: usize, test: &mut Test) -> Option<()> {
    let dimension = profile.dimension(field)?;
    for (order, &field) in dimension.fields.iter().enumerate().filter(|_| by > 0) {
        let size = field
            .size(test)?
            .checked_sub(by)
            .filter(|&size| order > 0 || size >= dimension.least)?;
        Place {
            part: field.part,
            line: 0,
            index: field.index,
        }
        .set(test, token(size));
    }
    Some(())
}
