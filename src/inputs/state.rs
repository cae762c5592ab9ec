//! The constraints at work: what is known of an input so far, and whether the next part fits.
//!
//! The validator asks this about each value that it reads, and the generator about each that it
//! would like to write. So both have one idea of what is valid. Only the latest value of each
//! variable is kept, and what the structures of the current repeats need.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::expr::{Expr, Slot};
use super::format::{Check, Format, Repeat, Row, Structure, StructureKind, Test};
use super::spec::VariableKind;

/// The most vertices, or values of a permutation, that there is to be memory for.
pub const MAX_VERTICES: i128 = 100_000_000;

pub struct State<'a> {
    format: &'a Format,
    /// The latest value of each variable.
    pub values: Vec<i128>,
    /// The latest text of each variable that has one, as far as it is needed.
    pub texts: Vec<Vec<u8>>,
    /// Which of the spec's bounds have been met with equality.
    pub reached_bounds: Vec<bool>,
    /// One for each of the format's structures.
    trackers: Vec<Tracker>,
}

/// A constraint that is broken.
pub struct Violation {
    /// The variables whose latest values break it.
    pub variables: Vec<Slot>,
    pub constraint: usize,
    /// How, if the values do not show that.
    pub detail: Option<String>,
}

pub type Checked = Result<(), Box<Violation>>;

/// What one structure remembers of the rounds so far.
#[derive(Default)]
struct Tracker {
    previous: Option<i128>,
    /// The values that fit in 64 bits together, which most do.
    short_keys: HashSet<u64>,
    long_keys: HashSet<Vec<u8>>,
    is_taken: Vec<bool>,
    components: Components,
}

impl<'a> State<'a> {
    pub fn new(format: &'a Format) -> Self {
        let count = format.spec.variables.len();
        let trackers = format.structures.iter().map(|_| Tracker::default());
        Self {
            format,
            values: vec![0; count],
            texts: vec![Vec::new(); count],
            reached_bounds: vec![false; format.spec.bound_count],
            trackers: trackers.collect(),
        }
    }

    /// Checks the value that the variable `slot` has now.
    #[inline(always)]
    pub fn check(&mut self, slot: Slot, check: &Check) -> Checked {
        let value = self.values[slot];
        let (is_met, is_reached) = match &check.test {
            Test::AtLeast(bound) => self.compare(bound, |bound| value.cmp(&bound)),
            Test::AtMost(bound) => self.compare(bound, |bound| bound.cmp(&value)),
            Test::NotNegative(slack) => self.compare(slack, |slack| slack.cmp(&0)),
            Test::NotZero(gap) => (gap.value(&self.values).is_some_and(|gap| gap != 0), false),
        };
        if !is_met {
            return Err(self.broken_check(slot, check));
        }
        if is_reached && let Some(bound) = check.bound {
            self.reached_bounds[bound] = true;
        }
        Ok(())
    }

    /// Whether `order` finds no less than is needed in the value of `expr`, and whether just that.
    #[inline(always)]
    fn compare(&self, expr: &Expr, order: impl Fn(i128) -> Ordering) -> (bool, bool) {
        let order = expr.value(&self.values).map_or(Ordering::Less, order);
        (order.is_ge(), order.is_eq())
    }

    #[cold]
    fn broken_check(&self, slot: Slot, check: &Check) -> Box<Violation> {
        let expr = check.test.expr();
        let mut variables = expr.variables();
        variables.retain(|&other| other != slot);
        variables.insert(0, slot);
        let is_computed = expr.value(&self.values).is_some();
        Box::new(Violation {
            variables,
            constraint: check.constraint,
            detail: (!is_computed).then(|| "it overflows, or divides by less than 1".to_owned()),
        })
    }

    /// Starts the structures of a repeat anew.
    pub fn enter(&mut self, repeat: &Repeat) -> Checked {
        for &id in &repeat.structures {
            let structure = &self.format.structures[id];
            let tracker = &mut self.trackers[id];
            *tracker = Tracker::default();
            let size = structure.size.value(&self.values);
            let size = size.filter(|size| (0..=MAX_VERTICES).contains(size));
            match (structure.kind, size) {
                (StructureKind::Permutation, Some(size)) => {
                    tracker.is_taken = vec![false; size as usize];
                }
                (StructureKind::Tree | StructureKind::Connected, Some(size)) => {
                    tracker.components = Components::new(size as usize);
                }
                (
                    StructureKind::Permutation | StructureKind::Tree | StructureKind::Connected,
                    _,
                ) => {
                    let detail = format!("its size must be from 0 to {MAX_VERTICES}");
                    return Err(broken(structure, structure.size.variables(), detail));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds the values of a row, which have passed their checks, to its structures and sums.
    #[inline]
    pub fn add_row(&mut self, row: &Row) -> Checked {
        if row.structures.is_empty() && row.terms.is_empty() {
            return Ok(());
        }
        self.add_to_structures_and_sums(row)
    }

    fn add_to_structures_and_sums(&mut self, row: &Row) -> Checked {
        for &id in &row.structures {
            let structure = &self.format.structures[id];
            if let Some(detail) = self.objection(id, structure) {
                return Err(broken(
                    structure,
                    structure.variables.clone(),
                    detail.to_owned(),
                ));
            }
        }
        for (total, term) in &row.terms {
            let own = term.value(&self.values);
            let sum = own.and_then(|own| own.checked_add(self.values[total.variable]));
            let Some((own, sum)) = own.zip(sum) else {
                return Err(Box::new(Violation {
                    variables: term.variables(),
                    constraint: total.constraint,
                    detail: Some("it overflows, or divides by less than 1".to_owned()),
                }));
            };
            self.values[total.variable] = sum;
            let room = &mut self.values[total.room];
            *room = room.saturating_sub(own.saturating_mul(total.sign));
        }
        Ok(())
    }

    /// Adds the current values to a structure, unless there is something against that.
    fn objection(&mut self, id: usize, structure: &Structure) -> Option<&'static str> {
        let tracker = &mut self.trackers[id];
        let value = self.values[structure.variables[0]];
        let last = self.values[structure.variables[structure.variables.len() - 1]];
        // The checks of a graph's ends and of a permutation's values have kept them in range.
        let index = |value: i128| (value - structure.first) as usize;
        let is_new = match structure.kind {
            StructureKind::Sorted if tracker.previous > Some(value) => {
                return Some("it is less than the one before");
            }
            StructureKind::Sorted | StructureKind::Increasing => {
                tracker.previous.replace(value) != Some(value)
                    || structure.kind == StructureKind::Sorted
            }
            StructureKind::Distinct => self.insert(id, structure),
            StructureKind::Permutation => {
                !std::mem::replace(&mut tracker.is_taken[index(value)], true)
            }
            StructureKind::Simple if value == last => return Some("the edge is a loop"),
            StructureKind::Simple => tracker.insert_pair(value.min(last), value.max(last)),
            StructureKind::Tree | StructureKind::Connected => {
                let has_joined = tracker.components.join(index(value), index(last));
                let is_cycle = !has_joined && structure.kind == StructureKind::Tree;
                return is_cycle.then_some("the edge closes a cycle");
            }
        };
        (!is_new).then_some("it has come before")
    }

    /// Returns whether the values of a `distinct` are new.
    fn insert(&mut self, id: usize, structure: &Structure) -> bool {
        let tracker = &mut self.trackers[id];
        let is_text = |slot: Slot| self.format.spec.variables[slot].kind == VariableKind::Text;
        match structure.variables[..] {
            [a] if !is_text(a) && i64::try_from(self.values[a]).is_ok() => {
                tracker.short_keys.insert(self.values[a] as u64)
            }
            [a, b] if !is_text(a) && !is_text(b) => {
                tracker.insert_pair(self.values[a], self.values[b])
            }
            _ => {
                // A text's value is its length, so no two rows give the same bytes.
                let mut key = Vec::new();
                for &slot in &structure.variables {
                    key.extend(self.values[slot].to_le_bytes());
                    key.extend(&self.texts[slot]);
                }
                tracker.long_keys.insert(key)
            }
        }
    }

    /// The latest value of a structure that is sorted.
    pub fn previous(&self, id: usize) -> Option<i128> {
        self.trackers[id].previous
    }

    /// Checks what can be known only after the last round.
    pub fn leave(&mut self, repeat: &Repeat) -> Checked {
        for &id in &repeat.structures {
            let structure = &self.format.structures[id];
            let mut components = std::mem::take(&mut self.trackers[id]).components;
            if components.count > 1 {
                let root = components.root(0);
                let apart = (1..components.links.len()).find(|&it| components.root(it) != root);
                let first = structure.first;
                let apart = first + apart.unwrap_or(0) as i128;
                let detail = format!("no path leads from vertex {first} to {apart}");
                return Err(broken(structure, structure.size.variables(), detail));
            }
        }
        Ok(())
    }
}

fn broken(structure: &Structure, variables: Vec<Slot>, detail: String) -> Box<Violation> {
    Box::new(Violation {
        variables,
        constraint: structure.constraint,
        detail: Some(detail),
    })
}

impl Tracker {
    fn insert_pair(&mut self, a: i128, b: i128) -> bool {
        if let (Ok(a), Ok(b)) = (i32::try_from(a), i32::try_from(b)) {
            let key = u64::from(a.cast_unsigned()) << 32 | u64::from(b.cast_unsigned());
            return self.short_keys.insert(key);
        }
        let key = [a.to_le_bytes(), b.to_le_bytes()].concat();
        self.long_keys.insert(key)
    }
}

/// A union-find over vertices that count from 0.
#[derive(Default)]
pub struct Components {
    /// One more than each vertex's parent, or for a root one minus the size of its component. So it
    /// starts as zeroed memory, which costs nothing for an input that only claims to be large.
    links: Vec<i32>,
    count: usize,
}

impl Components {
    pub fn new(count: usize) -> Self {
        Self {
            links: vec![0; count],
            count,
        }
    }

    #[inline]
    pub fn root(&mut self, mut vertex: usize) -> usize {
        while self.links[vertex] > 0 {
            let parent = self.links[vertex] as usize - 1;
            if self.links[parent] > 0 {
                self.links[vertex] = self.links[parent];
            }
            vertex = parent;
        }
        vertex
    }

    /// Returns whether they were apart.
    #[inline]
    fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        if self.links[one] <= self.links[other] {
            self.attach(one, other)
        } else {
            self.attach(other, one)
        }
    }

    /// Puts one root below another, and returns whether they differ.
    #[inline]
    pub fn attach(&mut self, root: usize, other: usize) -> bool {
        if root != other {
            self.links[root] += self.links[other] - 1;
            self.links[other] = root as i32 + 1;
            self.count -= 1;
        }
        root != other
    }
}
