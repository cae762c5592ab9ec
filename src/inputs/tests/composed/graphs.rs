//! Sections that are trees and graphs.

use super::reader::{are_distinct, are_within, ensure, line};
use super::{Random, Section, Sizes};

pub const TREES: &[Section] = &[
    Section {
        name: "tree",
        generate: |random, Sizes { n, .. }| tree(random, n).iter().map(|it| line(it)).collect(),
        read: |reader, Sizes { n, .. }| ensure(joins_all(n, &reader.rows(n - 1, 2, 1, n)?)),
    },
    Section {
        name: "weighted tree",
        generate: |random, Sizes { n, .. }| {
            let edges = tree(random, n).into_iter();
            edges
                .map(|[a, b]| line(&[a, b, random.pick(1, 9)]))
                .collect()
        },
        read: |reader, Sizes { n, .. }| ensure(joins_all(n, &reader.rows(n - 1, 3, 1, 99)?)),
    },
    Section {
        name: "earlier parents",
        generate: |random, Sizes { n, .. }| {
            line(&(1..n).map(|at| random.pick(1, at)).collect::<Vec<_>>())
        },
        read: |reader, Sizes { n, .. }| {
            let parents = reader.list(n - 1, 1, n)?;
            ensure(
                parents
                    .into_iter()
                    .zip(1..)
                    .all(|(parent, most)| parent <= most),
            )
        },
    },
    Section {
        name: "parents, with 0 at the root",
        generate: |random, Sizes { n, .. }| {
            let mut parents = vec![0; n as usize];
            for [parent, child] in tree(random, n) {
                parents[child as usize - 1] = parent;
            }
            line(&parents)
        },
        read: |reader, Sizes { n, .. }| {
            let parents = reader.list(n, 0, n)?.into_iter().zip(1..);
            let edges = parents.filter(|(parent, _)| *parent != 0);
            let edges: Vec<_> = edges.map(|(parent, child)| vec![parent, child]).collect();
            ensure(edges.len() as i64 == n - 1 && joins_all(n, &edges))
        },
    },
    Section {
        name: "lists of neighbours",
        generate: |random, Sizes { n, .. }| {
            let list = |vertex| {
                let mut others = random.permutation(n);
                others.retain(|&other| other != vertex);
                others.truncate(random.pick(0, n - 1) as usize);
                line(&[vec![others.len() as i64], others].concat())
            };
            (1..=n).map(list).collect()
        },
        read: |reader, Sizes { n, .. }| {
            let mut vertex = 0;
            reader.each(n, |list| {
                vertex += 1;
                list.split_first().is_some_and(|(&count, others)| {
                    others.len() as i64 == count
                        && are_within(others, 1, n)
                        && are_distinct(others)
                        && !others.contains(&vertex)
                })
            })
        },
    },
];

pub const EDGES: &[Section] = &[
    Section {
        name: "acyclic graph",
        generate: |random, Sizes { n, q }| {
            let order = random.permutation(n);
            random.lines(q, |random, _| {
                let from = random.pick(0, n - 2);
                let to = random.pick(from + 1, n - 1);
                format!("{} {}", order[from as usize], order[to as usize])
            })
        },
        read: |reader, Sizes { n, q }| {
            let mut edges = reader.rows(q, 2, 1, n)?;
            for _ in 0..q {
                let heads: Vec<i64> = edges.iter().map(|edge| edge[1]).collect();
                edges.retain(|edge| heads.contains(&edge[0]));
            }
            ensure(edges.is_empty())
        },
    },
    Section {
        name: "edges and then two vertices",
        generate: |random, Sizes { n, q }| {
            let edges = random.lines(q, |random, _| random.list(2, 1, n));
            edges + &line(&random.permutation(n)[..2])
        },
        read: |reader, Sizes { n, q }| {
            reader.rows(q, 2, 1, n)?;
            ensure(are_distinct(&reader.list(2, 1, n)?))
        },
    },
];

/// Each edge leads from a parent to its child, and the vertices are in no order.
fn tree(random: &mut Random, n: i64) -> Vec<[i64; 2]> {
    let names = random.permutation(n);
    let edge = |child: i64| [random.pick(0, child - 1), child].map(|at| names[at as usize]);
    (1..n).map(edge).collect()
}

fn joins_all(n: i64, edges: &[Vec<i64>]) -> bool {
    let mut reached = vec![1];
    for _ in edges {
        for edge in edges {
            let ends = edge[..2].iter().copied();
            let new_ends: Vec<i64> = ends.filter(|end| !reached.contains(end)).collect();
            if let [end] = new_ends[..] {
                reached.push(end);
            }
        }
    }
    reached.len() as i64 == n && are_within(&reached, 1, n)
}
