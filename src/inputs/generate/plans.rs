//! Chooses in advance the values of a repeat that chance would not complete.
//!
//! The last edge of a random tree, or the last value of a permutation, is one in very many. So a
//! graph's edges are drawn whole before its first round, and so are distinct values that take up
//! most of their range. A plan is still only a proposal: each row is checked like any other.

use std::collections::HashSet;

use super::style::Pick;
use super::{DeadEnd, Generator, MAX_TRIES_OF_PLAN, Progress};
use crate::inputs::format::{Repeat, Row, Structure, StructureKind};
use crate::inputs::random::Random;
use crate::model::Shape;

const MAX_PLANNED_ROUNDS: usize = 1 << 24;
/// Values are listed and shuffled if there are at most this many for each that is needed.
const DENSITY: usize = 4;

/// The value of one variable in each round, as an offset from `first`.
#[derive(Clone, Default)]
pub struct Plan {
    first: i128,
    offsets: Vec<u32>,
}

impl Plan {
    #[inline]
    pub fn value(&self, round: usize) -> Option<i128> {
        Some(self.first + i128::from(*self.offsets.get(round)?))
    }
}

/// What is asked of a graph, by one or more constraints on the same edges.
struct Graph {
    vertices: u32,
    edges: usize,
    is_connected: bool,
    is_simple: bool,
    /// If each vertex is at one end of only one edge, that is the child's end, by its index.
    child_end: Option<usize>,
}

impl Generator<'_> {
    pub(super) fn make_plans(&mut self, repeat: &Repeat, count: usize) -> Progress {
        let mut structures = self.format.structures_of(&repeat.structures);
        let kinds: Vec<_> = structures
            .iter()
            .map(|it| (it.kind, &it.variables))
            .collect();
        structures.retain(|it| it.kind > StructureKind::Increasing);
        if count > MAX_PLANNED_ROUNDS && !structures.is_empty() {
            return Err(DeadEnd::TooLarge);
        }
        // A graph goes first, since its edges may also be distinct, and they get only one plan.
        structures.sort_by_cached_key(|it| usize::from(!it.kind.is_graph()));
        for structure in structures {
            let slots = &structure.variables;
            if slots.iter().any(|&it| !self.plans[it].offsets.is_empty()) {
                continue;
            }
            let has = |kind| kinds.contains(&(kind, slots));
            let plans = if structure.kind.is_graph() {
                let graph = Graph {
                    vertices: self.value_of(&structure.size)?.try_into().unwrap_or(0),
                    edges: count,
                    is_connected: has(StructureKind::Tree) || has(StructureKind::Connected),
                    is_simple: has(StructureKind::Simple) || has(StructureKind::Distinct),
                    child_end: slots
                        .iter()
                        .position(|&end| kinds.contains(&(StructureKind::Distinct, &vec![end]))),
                };
                self.plan_graph(&graph, structure.first)
            } else if has(StructureKind::Sorted) {
                Vec::new()
            } else {
                self.plan_distinct(structure, count)?
            };
            for (&slot, plan) in slots.iter().zip(plans) {
                self.plans[slot] = plan;
            }
        }
        Ok(())
    }

    /// After a row was refused: turns its edge round, or swaps the row with a later one. It is
    /// dropped if the plan has rows to spare.
    pub(super) fn change_plans(&mut self, row: &Row, tries: u32) {
        let round = self.place.index;
        let mut later = None;
        for field in row.fields() {
            let plan = &mut self.plans[field.variable];
            if tries == MAX_TRIES_OF_PLAN {
                *plan = Plan::default();
            } else if tries.is_multiple_of(2) && round < plan.offsets.len() {
                let left = plan.offsets.len() - round;
                let later = *later.get_or_insert_with(|| round + self.random.below(left));
                plan.offsets.swap(round, later);
                if left as u64 > self.place.later + 1 {
                    plan.offsets.swap_remove(later);
                }
            }
        }
        let mut structures = row.structures.iter().map(|&id| &self.format.structures[id]);
        if let Some(graph) = structures.find(|it| it.kind.is_graph())
            && let [from, to] = graph.variables[..]
            && let Ok([from, to]) = self.plans.get_disjoint_mut([from, to])
            && let Some((from, to)) = from.offsets.get_mut(round).zip(to.offsets.get_mut(round))
        {
            std::mem::swap(from, to);
        }
    }

    /// There is no plan if there are so many values to choose from that few draws will collide.
    fn plan_distinct(&mut self, structure: &Structure, count: usize) -> Progress<Vec<Plan>> {
        let mut ranges = Vec::new();
        let mut choices: i128 = 1;
        for (low, high) in &structure.bounds {
            let first = self.value_of(low)?;
            let width = self.value_of(high)?.saturating_sub(first).saturating_add(1);
            choices = choices.saturating_mul(width.max(0));
            ranges.push((first, width as u32));
        }
        let dense = count.max(1) as i128..=(DENSITY * count) as i128;
        if ranges.is_empty() || !dense.contains(&choices) {
            return Ok(Vec::new());
        }

        let mut chosen: Vec<u32> = (0..choices as u32).collect();
        let pick = self.style.variables[structure.variables[0]].pick;
        if pick == Pick::High {
            chosen.reverse();
        } else if pick != Pick::Low {
            self.random.shuffle(&mut chosen);
        }
        if matches!(pick, Pick::Rising | Pick::Falling) {
            chosen[..count].sort_unstable();
        }
        if pick == Pick::Falling {
            chosen[..count].reverse();
        }
        // Each number stands for a tuple, with one digit for each variable.
        let mut plans = Vec::new();
        for (first, width) in ranges.into_iter().rev() {
            let offsets = chosen.iter().map(|number| number % width).collect();
            chosen.iter_mut().for_each(|number| *number /= width);
            plans.insert(0, Plan { first, offsets });
        }
        Ok(plans)
    }

    fn plan_graph(&mut self, graph: &Graph, first: i128) -> Vec<Plan> {
        let mut shape = self.style.shape;
        if shape == Shape::Mixed {
            shape = self
                .random
                .pick(&[shape, Shape::Random, Shape::Path, Shape::Star]);
        }
        let is_outlined = matches!(self.style.shape, Shape::Path | Shape::Star);
        let mut edges = Vec::new();
        if graph.is_connected || shape == Shape::Path || shape == Shape::Star {
            let vertices = graph.vertices.min(graph.edges as u32 + 1);
            let is_shuffled = !is_outlined && graph.child_end.is_none();
            edges = tree(vertices, shape, is_shuffled, self.random);
        }
        add_edges(&mut edges, graph, self.random);
        if !is_outlined {
            self.random.shuffle(&mut edges);
        }
        let (from, to) = edges.into_iter().unzip();
        let ends = if graph.child_end == Some(0) {
            [to, from]
        } else {
            [from, to]
        };
        Vec::from(ends.map(|offsets| Plan { first, offsets }))
    }
}

/// Each vertex hangs from an earlier one. A mixed tree is deep, with short branches.
fn tree(vertices: u32, shape: Shape, is_shuffled: bool, random: &mut Random) -> Vec<(u32, u32)> {
    let mut labels: Vec<u32> = (0..vertices).collect();
    if is_shuffled {
        random.shuffle(&mut labels);
    }
    let mut edges = Vec::new();
    for child in 1..labels.len() {
        let parent = match shape {
            Shape::Path => child - 1,
            Shape::Star => 0,
            Shape::Mixed => child - 1 - random.below(child.min(4)),
            _ => random.below(child),
        };
        let edge = (labels[parent], labels[child]);
        let is_turned = is_shuffled && random.one_in(2);
        edges.push(if is_turned { (edge.1, edge.0) } else { edge });
    }
    edges
}

/// Adds random edges until the graph has all of its own, or no more fit.
fn add_edges(edges: &mut Vec<(u32, u32)>, graph: &Graph, random: &mut Random) {
    if edges.len() >= graph.edges {
        return;
    }
    let key = |(a, b): (u32, u32)| u64::from(a.min(b)) << 32 | u64::from(a.max(b));
    let mut taken: HashSet<u64> = edges.iter().copied().map(key).collect();
    let vertices = u64::from(graph.vertices);
    let pairs = vertices * vertices.saturating_sub(1) / 2;
    if graph.is_simple && pairs <= (DENSITY * graph.edges) as u64 {
        let mut free = Vec::new();
        for a in 0..graph.vertices {
            free.extend((0..a).map(|b| if random.one_in(2) { (a, b) } else { (b, a) }));
        }
        free.retain(|&edge| !taken.contains(&key(edge)));
        random.shuffle(&mut free);
        edges.extend(free.into_iter().take(graph.edges - edges.len()));
        return;
    }
    while edges.len() < graph.edges {
        let mut vertex = || random.below(graph.vertices as usize) as u32;
        let edge = (vertex(), vertex());
        if !graph.is_simple || (edge.0 != edge.1 && taken.insert(key(edge))) {
            edges.push(edge);
        }
    }
}
