//! Reads a part as a list of edges. A graph is named by the column of its edges' first ends.

use super::columns::Column;
use super::indices::IndexColumn;
use super::layout::{Layout, Test, Width};

/// The two ends of an edge, counted from zero.
pub type Edge = (usize, usize);

/// Finds the parts whose lines begin with two positions in the same dimension.
pub fn find_graphs(layout: &Layout, indices: &[IndexColumn]) -> Vec<IndexColumn> {
    let begins_edges = |first: &IndexColumn| {
        let second = Column {
            index: 1,
            ..first.column
        };
        let is_second_end =
            |other: &IndexColumn| other.column == second && other.field == first.field;
        first.column.index == 0
            && layout.parts[first.column.part].has_many_lines()
            && matches!(layout.parts[first.column.part].width, Width::Fixed(_))
            && indices.iter().any(is_second_end)
    };
    indices.iter().copied().filter(begins_edges).collect()
}

pub fn edges(graph: IndexColumn, test: &Test) -> impl Iterator<Item = Edge> {
    test[graph.column.part].iter().filter_map(move |line| {
        let from = graph.position(line.first()?)?;
        let to = graph.position(line.get(1)?)?;
        Some((from, to))
    })
}

/// Gives, for each of `size` vertices, the lowest vertex that `edges` join it to.
pub fn components(size: usize, edges: impl Iterator<Item = Edge>) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..size).collect();
    for (from, to) in edges.filter(|&(from, to)| from.max(to) < size) {
        let from_root = find_root(&mut parents, from);
        let to_root = find_root(&mut parents, to);
        parents[from_root.max(to_root)] = from_root.min(to_root);
    }
    // A parent is never above its child, so one pass upwards points every vertex at its root.
    for vertex in 0..size {
        parents[vertex] = parents[parents[vertex]];
    }
    parents
}

fn find_root(parents: &mut [usize], mut vertex: usize) -> usize {
    while parents[vertex] != vertex {
        parents[vertex] = parents[parents[vertex]];
        vertex = parents[vertex];
    }
    vertex
}
