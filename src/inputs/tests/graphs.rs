//! Formats that describe graphs and trees.

use super::{Format, is_list, rows};

pub const GRAPH: Format = Format {
    generate: |random| {
        let n = random.pick(8, 20);
        let m = random.pick(10, 40);
        let edges = random.lines(m, |random, _| {
            let from = random.pick(1, n);
            let to = (from + random.pick(0, n - 2)) % n + 1;
            format!("{from} {to} {}", random.pick(1, 1000))
        });
        format!("{n} {m}\n{edges}")
    },
    is_valid: is_weighted_graph,
};

/// Its vertices take as few values as the kinds of a query do.
pub const SMALL_GRAPH: Format = Format {
    generate: |random| {
        let n = random.pick(2, 4);
        let m = random.pick(1, 6);
        let edges = random.lines(m, |random, _| {
            let from = random.pick(1, n - 1);
            let to = random.pick(from + 1, n);
            format!("{from} {to} {}", random.pick(1, 4))
        });
        format!("{n} {m}\n{edges}")
    },
    is_valid: is_weighted_graph,
};

/// The edges from vertex 5 never weigh more than their other end, which looks like a query's bound.
pub const LIGHT_GRAPH: Format = Format {
    generate: |random| {
        let edges = random.lines(8, |random, _| {
            let from = random.pick(1, 5);
            let to = random.pick(from + 1, 10);
            format!("{from} {to} {}", random.pick(1, 5))
        });
        format!("10 8\n{edges}")
    },
    is_valid: is_weighted_graph,
};

fn is_weighted_graph(input: &str) -> bool {
    let rows = rows(input);
    let is_edge = |edge: &Vec<i64>| {
        edge.len() == 3 && is_list(2, &edge[..2], 1, rows[0][0]) && edge[0] != edge[1]
    };
    rows.len() as i64 == rows[0][1] + 1 && rows[1..].iter().all(is_edge)
}

/// It has a value for each vertex, and then its edges.
pub const TREE: Format = Format {
    generate: |random| {
        let values = random.list(30, 1, 1000);
        let edges = random.lines(29, |random, edge| {
            let parent = random.pick(1, edge / 2 + 1);
            format!("{parent} {}", edge + 2)
        });
        format!("30\n{values}\n{edges}")
    },
    is_valid: |input| {
        let rows = rows(input);
        let n = rows[0][0];
        let reached = reached_from_first_vertex(&rows[2..]);
        rows.len() as i64 == n + 1 && is_list(n, &rows[1], 1, 1000) && is_list(n, &reached, 1, n)
    },
};

fn reached_from_first_vertex(edges: &[Vec<i64>]) -> Vec<i64> {
    let mut reached = vec![1];
    // No path is longer than the number of edges, so that many passes reach everything.
    for _ in edges {
        for edge in edges {
            let ends = edge.iter().copied();
            let new_ends: Vec<i64> = ends.filter(|end| !reached.contains(end)).collect();
            if let [end] = new_ends[..] {
                reached.push(end);
            }
        }
    }
    reached
}

/// Its vertices are numbered from 0, and each line names a child and then its parent.
pub const ROOTED: Format = Format {
    generate: |random| {
        let n = random.pick(5, 20);
        let edges = random.lines(n - 1, |random, edge| {
            let parent = random.pick(0, edge);
            format!("{} {parent}", edge + 1)
        });
        format!("{n}\n{edges}")
    },
    is_valid: |input| {
        let rows = rows(input);
        let n = rows[0][0];
        let mut children: Vec<i64> = rows[1..]
            .iter()
            .filter(|edge| (0..edge[0]).contains(&edge[1]))
            .map(|edge| edge[0])
            .collect();
        children.sort();
        rows.len() as i64 == n && children.into_iter().eq(1..n)
    },
};
