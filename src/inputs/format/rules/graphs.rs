//! What may be true of a graph, whether it is given by edges, by parents or by neighbours.

use std::collections::BTreeSet;

use super::pairs::partners;
use super::{Rule, are_distinct};
use crate::inputs::format::columns::Column;
use crate::inputs::format::graph::{Edge, components};
use crate::inputs::format::indices::{Evidence, NumberColumn};
use crate::inputs::format::layout::{Field, Layout, Test, Width};

/// A table of vertices is made only if there are at most so many for each edge.
const VERTICES_PER_EDGE: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    source: Source,
    size: Field,
    base: i64,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    /// The two columns hold the ends of the edges.
    Edges(Column, Column),
    /// Each line or element stands for a vertex, and these columns name those that it leads to.
    /// A value just below the first vertex stands for none.
    Links(Vec<Column>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Property {
    NoLoops,
    NoParallelEdges,
    NoRepeatedArcs,
    Symmetric,
    Connected,
    Forest,
    Bipartite,
    Acyclic,
    /// The first vertex leads to all the others.
    Reachable,
    OneParent,
    TwoArcsOut,
    TwoArcsIn,
    ThreeNeighbours,
}

const PROPERTIES: [Property; 13] = [
    Property::NoLoops,
    Property::NoParallelEdges,
    Property::NoRepeatedArcs,
    Property::Symmetric,
    Property::Connected,
    Property::Forest,
    Property::Bipartite,
    Property::Acyclic,
    Property::Reachable,
    Property::OneParent,
    Property::TwoArcsOut,
    Property::TwoArcsIn,
    Property::ThreeNeighbours,
];

impl Graph {
    pub fn starts_in(&self, column: Column) -> bool {
        matches!(self.source, Source::Edges(first, _) if first == column)
    }

    pub fn has(&self, property: Property, layout: &Layout, test: &Test) -> bool {
        let Some(size) = self.size.size(test) else {
            return false;
        };
        let edges = self.edges(size, layout, test);
        edges.is_some_and(|edges| property.holds(size, &edges))
    }

    /// There are none if a vertex is out of range.
    fn edges(&self, size: usize, layout: &Layout, test: &Test) -> Option<Vec<Edge>> {
        let vertex = |value: i64| {
            let position = usize::try_from(value.checked_sub(self.base)?).ok();
            position.filter(|&position| position < size)
        };
        let mut edges = Vec::new();
        match &self.source {
            Source::Edges(from, to) => {
                for (from, to) in partners(*from, *to, layout, test) {
                    edges.push((vertex(from)?, vertex(to)?));
                }
            }
            Source::Links(columns) => {
                for &column in columns {
                    let mut owners = column.rows(layout, test);
                    if !layout.parts[column.part].has_many_lines() {
                        owners = owners.concat().into_iter().map(|it| vec![it]).collect();
                    }
                    // A list of parents may leave out the root.
                    let first = size.checked_sub(owners.len()).filter(|&first| first <= 1)?;
                    for (owner, values) in (first..).zip(owners) {
                        for value in values
                            .into_iter()
                            .filter(|it| !(-1..self.base).contains(it))
                        {
                            edges.push((owner, vertex(value)?));
                        }
                    }
                }
            }
        }
        Some(edges)
    }
}

impl Property {
    fn holds(self, size: usize, edges: &[Edge]) -> bool {
        let arcs = edges.iter().copied();
        let count_components = || {
            let roots = components(size, arcs.clone()).into_iter().enumerate();
            roots.filter(|(vertex, root)| vertex == root).count()
        };
        match self {
            Self::NoLoops => edges.iter().all(|(from, to)| from != to),
            Self::NoParallelEdges => are_distinct(arcs.map(|(a, b)| (a.min(b), a.max(b)))),
            Self::NoRepeatedArcs => are_distinct(arcs),
            Self::Symmetric => {
                let set: BTreeSet<Edge> = arcs.collect();
                set.iter().all(|&(from, to)| set.contains(&(to, from)))
            }
            Self::OneParent => are_distinct(arcs.map(|(_, to)| to)),
            Self::TwoArcsOut => occur_at_most(2, arcs.map(|(from, _)| from)),
            Self::TwoArcsIn => occur_at_most(2, arcs.map(|(_, to)| to)),
            Self::ThreeNeighbours => occur_at_most(3, arcs.flat_map(|(from, to)| [from, to])),
            _ if size > VERTICES_PER_EDGE * (edges.len() + 1) => false,
            Self::Connected => count_components() <= 1,
            Self::Forest => count_components() + edges.len() == size,
            Self::Bipartite => {
                // Each vertex has a copy on the other side, and an odd cycle joins the two.
                let crossing = arcs.flat_map(|(a, b)| [(a, b + size), (a + size, b)]);
                let roots = components(2 * size, crossing);
                (0..size).all(|vertex| roots[vertex] != roots[vertex + size])
            }
            Self::Acyclic => is_acyclic(size, edges),
            Self::Reachable => first_reaches_all(size, edges),
        }
    }
}

fn occur_at_most(times: usize, vertices: impl Iterator<Item = usize>) -> bool {
    let mut sorted: Vec<usize> = vertices.collect();
    sorted.sort_unstable();
    sorted.windows(times + 1).all(|run| run[0] != run[times])
}

fn successors(size: usize, edges: &[Edge]) -> Vec<Vec<usize>> {
    let mut successors = vec![Vec::new(); size];
    for &(from, to) in edges {
        successors[from].push(to);
    }
    successors
}

fn is_acyclic(size: usize, edges: &[Edge]) -> bool {
    let successors = successors(size, edges);
    let mut waiting_for = vec![0usize; size];
    for &(_, to) in edges {
        waiting_for[to] += 1;
    }
    let mut ready: Vec<usize> = (0..size).filter(|&it| waiting_for[it] == 0).collect();
    while let Some(vertex) = ready.pop() {
        for &next in &successors[vertex] {
            waiting_for[next] -= 1;
            if waiting_for[next] == 0 {
                ready.push(next);
            }
        }
    }
    waiting_for.iter().all(|&count| count == 0)
}

fn first_reaches_all(size: usize, edges: &[Edge]) -> bool {
    let successors = successors(size, edges);
    let mut is_reached = vec![false; size];
    let mut pending: Vec<usize> = (0..size).take(1).collect();
    while let Some(vertex) = pending.pop() {
        if !std::mem::replace(&mut is_reached[vertex], true) {
            pending.extend(&successors[vertex]);
        }
    }
    is_reached.iter().all(|&is_reached| is_reached)
}

pub fn propose(evidence: &Evidence<'_>) -> Vec<Rule> {
    let layout = evidence.layout;
    let mut columns = evidence.all_number_columns();
    let sizes = columns.clone();
    columns.retain(|it| it.column.field(layout).is_none() && !evidence.is_count(it.column));
    let mut rules = Vec::new();
    for (source, highest) in sources(layout, &columns) {
        // Vertices come near to their number.
        let sizes = sizes.iter().filter(|size| highest >= size.low / 2);
        for size in sizes.filter_map(|size| size.column.field(layout)) {
            for base in [0, 1] {
                let source = source.clone();
                let graph = Graph { source, size, base };
                rules.extend(PROPERTIES.map(|property| Rule::Graph(graph.clone(), property)));
            }
        }
    }
    rules
}

/// The ways to read columns as a graph, each with the highest vertex that it has.
fn sources(layout: &Layout, columns: &[NumberColumn]) -> Vec<(Source, i64)> {
    let is_tagged = |column: Column| layout.parts[column.part].width == Width::Tagged;
    let mut sources = Vec::new();
    for one in columns.iter().filter(|one| !is_tagged(one.column)) {
        sources.push((Source::Links(vec![one.column]), one.high));
    }
    for pair in columns.windows(2) {
        let (from, to) = (pair[0].column, pair[1].column);
        let highest = pair[0].high.max(pair[1].high);
        let share_a_line = from.part == to.part && from.variant == to.variant;
        let are_lists = !from.is_in_record(layout) && !to.is_in_record(layout);
        if is_tagged(from) && from.index == 0 {
            // What looks like the kind of a query may be a vertex of a small graph.
            sources.push((Source::Edges(from, to), pair[0].high));
        } else if share_a_line || are_lists {
            sources.push((Source::Edges(from, to), highest));
            if !is_tagged(from) && !is_tagged(to) {
                sources.push((Source::Links(vec![from, to]), highest));
            }
        }
    }
    sources
}
