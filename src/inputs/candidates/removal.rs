//! Takes positions out of one dimension, and fixes all that depends on it.
//!
//! Every list, grid and string that the dimension counts loses its items at those positions. The
//! numbers that refer to positions are then renumbered, and the counts are lowered.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::inputs::format::{
    Column, Count, Dimension, Field, Height, IndexColumn, Place, Profile, Rule, Test, Width,
    components, edges,
};
use crate::inputs::tokens::{Line, Token, to_token};

/// What becomes of the numbers that refer to positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum References {
    /// They follow their position, or move to a neighbour if it is dropped.
    Follow,
    /// They follow their position, but an edge is dropped with either of its ends.
    DropEdges,
    /// They follow their position, but the item of a block is dropped with its position.
    DropItems,
    /// They stay as they are, unless they would be out of range.
    Clamp,
    /// They stay as they are.
    Keep,
}

pub struct Removal<'a> {
    profile: &'a Profile,
    dimension: &'a Dimension,
    /// Each position maps to itself if it stays, to the one it is merged into, or to none.
    destinations: Vec<Option<usize>>,
    /// The position that the first list loses instead, if it differs from the other lists.
    from_first: Option<usize>,
    references: References,
}

impl<'a> Removal<'a> {
    pub fn of_range(
        profile: &'a Profile,
        field: Field,
        range: Range<usize>,
        references: References,
        test: &Test,
    ) -> Option<Self> {
        let positions = 0..field.size(test)?;
        Some(Self {
            profile,
            dimension: profile.dimension(field)?,
            destinations: positions
                .map(|at| (!range.contains(&at)).then_some(at))
                .collect(),
            from_first: None,
            references,
        })
    }

    pub fn of_pair(
        profile: &'a Profile,
        field: Field,
        from_first: usize,
        from_rest: usize,
        test: &Test,
    ) -> Option<Self> {
        let range = from_rest..from_rest + 1;
        let mut removal = Self::of_range(profile, field, range, References::Follow, test)?;
        removal.from_first = Some(from_first);
        Some(removal)
    }

    /// Merges the two ends of each edge in `range`, which keeps a connected graph connected.
    pub fn by_contracting(
        profile: &'a Profile,
        graph: IndexColumn,
        range: Range<usize>,
        test: &Test,
    ) -> Option<Self> {
        let contracted = edges(graph, test).take(range.end).skip(range.start);
        let roots = components(graph.field.size(test)?, contracted);
        Some(Self {
            profile,
            dimension: profile.dimension(graph.field)?,
            destinations: roots.into_iter().map(Some).collect(),
            from_first: None,
            references: References::DropEdges,
        })
    }

    /// Gives `None` if nothing would be dropped, or if a count would fall too low.
    pub fn apply(&self, test: &Test) -> Option<Test> {
        let destinations = self.destinations.iter().enumerate();
        let stays: Vec<bool> = destinations.map(|(at, &to)| to == Some(at)).collect();
        let dropped = stays.iter().filter(|&&stays| !stays).count();
        if dropped == 0 {
            return None;
        }
        let mut test = test.clone();
        for graph in self.graphs_losing_edges() {
            self.drop_edges(graph, &mut test)?;
        }
        if self.references == References::DropItems {
            self.drop_items(&mut test);
        }
        let mut masks = Masks {
            from_first: self.from_first,
            stays: &stays,
        };
        self.drop_lines_and_tokens(&mut masks, &mut test);
        self.drop_letters(&mut masks, &mut test);
        if self.references != References::Keep {
            self.renumber_references(&stays, &mut test);
        }
        lower_size(self.dimension, dropped, &mut test)?;
        Some(test)
    }

    fn graphs_losing_edges(&self) -> impl Iterator<Item = IndexColumn> {
        let drops_edges = self.references == References::DropEdges;
        let graphs = self.profile.graphs.iter().copied();
        graphs.filter(move |graph| drops_edges && self.dimension.has(graph.field))
    }

    /// Drops the edges that lose an end, and those that become loops or forbidden doubles.
    fn drop_edges(&self, graph: IndexColumn, test: &mut Test) -> Option<()> {
        let part = graph.column.part;
        let edges_before = test[part].len();
        let mut rules = self.profile.rules.iter();
        let allows_doubles = !rules.any(|rule| rule.forbids_parallel_edges(graph.column));
        let mut seen = BTreeSet::new();
        test[part].retain(|line| {
            let Some((from, to)) = self.moved_edge(graph, line) else {
                return false;
            };
            let becomes_loop = from == to && line[0] != line[1];
            !becomes_loop && (allows_doubles || seen.insert((from.min(to), from.max(to))))
        });
        // The edges of a tree are counted by its vertices, but most graphs count them apart.
        if let Height::Counted(count) = self.profile.layout.parts[part].height
            && !self.dimension.has(count.field)
        {
            let dropped = edges_before - test[part].len();
            lower_size(self.profile.dimension(count.field)?, dropped, test)?;
        }
        Some(())
    }

    /// Drops the items that name a dropped position, as a list of neighbours must.
    fn drop_items(&self, test: &mut Test) {
        for index in &self.profile.indices {
            let Column {
                part, index: at, ..
            } = index.column;
            let Width::Nested(nest) = self.profile.layout.parts[part].width else {
                continue;
            };
            if at < nest.head
                || !self.dimension.has(index.field)
                || !self.profile.is_data(index.column)
            {
                continue;
            }
            for block in &mut test[part] {
                let stays = |item: &&[Token]| {
                    let position = index.position(&item[at - nest.head]);
                    position.and_then(|it| self.destination(it)).is_some()
                };
                let items = block.split_off(nest.head);
                block.extend(items.chunks(nest.item).filter(stays).flatten().cloned());
                nest.recount(block);
            }
        }
    }

    /// Where the ends of an edge go, unless one of them is dropped.
    fn moved_edge(&self, graph: IndexColumn, line: &Line) -> Option<(usize, usize)> {
        let from = self.destination(graph.position(line.first()?)?)?;
        let to = self.destination(graph.position(line.get(1)?)?)?;
        Some((from, to))
    }

    fn destination(&self, position: usize) -> Option<usize> {
        *self.destinations.get(position)?
    }

    fn drop_lines_and_tokens(&self, masks: &mut Masks<'_>, test: &mut Test) {
        for (part, shape) in self.profile.layout.parts.iter().enumerate() {
            let has_lost_edges = self
                .graphs_losing_edges()
                .any(|graph| graph.column.part == part);
            if let Height::Counted(count) = shape.height
                && self.dimension.has(count.field)
                && !has_lost_edges
            {
                test[part] = kept_items(&test[part], count, &masks.for_next_list());
            }
            if let Width::Counted(count) = shape.width
                && self.dimension.has(count.field)
            {
                let stays = masks.for_next_list();
                for line in &mut test[part] {
                    *line = kept_items(line, count, &stays);
                }
            }
        }
    }

    fn drop_letters(&self, masks: &mut Masks<'_>, test: &mut Test) {
        for (&column, kind) in &self.profile.kinds {
            if let Some(count) = kind.text_length()
                && self.dimension.has(count.field)
            {
                let stays = masks.for_next_list();
                for place in self.places(column, test) {
                    let word = kept_items(place.token(test), count, &stays);
                    place.set(test, word.into());
                }
            }
        }
    }

    fn renumber_references(&self, stays: &[bool], test: &mut Test) {
        let ranks = ranks(stays);
        let new_size = ranks.last().copied().unwrap_or(0);
        for &index in &self.profile.indices {
            if !self.dimension.has(index.field) || !self.profile.is_data(index.column) {
                continue;
            }
            let places = self.places(index.column, test);
            if self.may_be_permutation(index.column) && places.len() == new_size {
                renumber_permutation(places, index.base, test);
                continue;
            }
            for place in places {
                if let Some(old) = index.position(place.token(test)) {
                    let new = self.new_position(old, &ranks, new_size);
                    place.set(test, to_token(new as i64 + index.base));
                }
            }
        }
    }

    fn new_position(&self, old: usize, ranks: &[usize], new_size: usize) -> usize {
        let rank = if self.references == References::Clamp {
            (old + 1).min(new_size)
        } else {
            // A dropped position has the rank of the last one before it that stays.
            let moved = self.destination(old).unwrap_or(old);
            ranks.get(moved).copied().unwrap_or(new_size)
        };
        rank.saturating_sub(1)
    }

    fn may_be_permutation(&self, column: Column) -> bool {
        let width = self.profile.layout.parts[column.part].width;
        let is_list = !matches!(width, Width::Fixed(2..) | Width::Nested(_) | Width::Tagged);
        is_list && self.profile.rules.contains(&Rule::distinct(column))
    }

    fn places(&self, column: Column, test: &Test) -> Vec<Place> {
        column.places(&self.profile.layout, test).collect()
    }
}

/// Says which positions stay in each list of a dimension, in the order of the lists.
struct Masks<'a> {
    from_first: Option<usize>,
    stays: &'a [bool],
}

impl Masks<'_> {
    fn for_next_list(&mut self) -> Vec<bool> {
        match self.from_first.take() {
            Some(dropped) => (0..self.stays.len()).map(|at| at != dropped).collect(),
            None => self.stays.to_vec(),
        }
    }
}

/// Gives, for each position, how many of the positions up to and including it stay.
fn ranks(stays: &[bool]) -> Vec<usize> {
    let mut ranks = Vec::with_capacity(stays.len());
    let mut rank = 0;
    for &stays in stays {
        rank += usize::from(stays);
        ranks.push(rank);
    }
    ranks
}

/// Closes the gaps among the values, and keeps their order.
fn renumber_permutation(mut places: Vec<Place>, base: i64, test: &mut Test) {
    places.sort_by_key(|place| place.number(test));
    for (place, value) in places.into_iter().zip(base..) {
        place.set(test, to_token(value));
    }
}

/// The items of a list of `count` that belong to the positions that stay.
fn kept_items<T: Clone>(items: &[T], count: Count, stays: &[bool]) -> Vec<T> {
    let new_first = stays.iter().position(|&stays| stays).unwrap_or(0);
    let mut kept = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let is_kept = if count.plus < 0 {
            // A list of `n - 1` has an item for every position but the first.
            stays.get(at + 1) == Some(&true) && at + 1 != new_first
        } else {
            // The last item of a list of `n + 1` belongs to no position, and always stays.
            stays.get(at / count.times) != Some(&false)
        };
        if is_kept {
            kept.push(item.clone());
        }
    }
    kept
}

/// Lowers every field of `dimension`, or gives `None` if that would make it too small.
fn lower_size(dimension: &Dimension, by: usize, test: &mut Test) -> Option<()> {
    if by == 0 {
        return Some(());
    }
    for (at, &field) in dimension.fields.iter().enumerate() {
        let size = field.size(test)?.checked_sub(by)?;
        let least = if at == 0 {
            dimension.min_size
        } else {
            dimension.min_size.min(1)
        };
        if size < least {
            return None;
        }
        Place::from(field).set(test, to_token(size));
    }
    Some(())
}
