//! Constraints that every generated test obeys. They take the place of a validator.
//!
//! Every rule that could apply is proposed, and those that any sample breaks are thrown away. A
//! rule that holds by chance is kept too: it costs a larger result, but never a malformed one.

mod graphs;
mod limits;
mod lists;
mod pairs;
mod patterns;
mod stock;

use super::columns::Column;
use super::indices::{Evidence, IndexColumn};
use super::layout::{Layout, Test};
use graphs::{Graph, Property};
use limits::Limit;
use lists::Scope;
use pairs::Relation;
use patterns::Pattern;
use stock::{Membership, Stock};

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    /// Every value names a position that exists.
    InRange(IndexColumn),
    Pattern(Column, Scope, Pattern),
    Pair(Column, Column, Relation),
    Limit(Limit),
    Graph(Graph, Property),
    Stock(Stock),
    Membership(Membership),
    /// No two lines of the part are the same.
    DistinctLines(usize),
}

impl Rule {
    pub fn distinct(column: Column) -> Self {
        Self::Pattern(column, Scope::Numbers, Pattern::Distinct)
    }

    /// The column lists the parents in a tree, and each comes before its child.
    pub fn parents(index: IndexColumn) -> Self {
        Self::Pattern(index.column, Scope::Numbers, Pattern::Earlier(index.base))
    }

    /// Whether it forbids parallel edges among those that start in `column`.
    pub fn forbids_parallel_edges(&self, column: Column) -> bool {
        matches!(self, Self::Graph(graph, Property::NoParallelEdges) if graph.starts_in(column))
    }

    /// Whether it could hardly hold if lines had been given to the wrong part.
    pub fn is_structural(&self) -> bool {
        matches!(
            self,
            Self::Graph(..) | Self::Stock(_) | Self::DistinctLines(_)
        )
    }

    pub fn holds(&self, layout: &Layout, test: &Test) -> bool {
        match self {
            Self::InRange(index) => is_in_range(*index, layout, test),
            Self::Pattern(column, scope, pattern) => {
                let lists = scope.lists(*column, layout, test);
                lists.iter().all(|list| pattern.holds(list))
            }
            Self::Pair(left, right, relation) => relation.holds(*left, *right, layout, test),
            Self::Limit(limit) => limit.holds(layout, test),
            Self::Graph(graph, property) => graph.has(*property, layout, test),
            Self::Stock(stock) => stock.holds(test),
            Self::Membership(membership) => membership.holds(layout, test),
            Self::DistinctLines(part) => are_distinct(test[*part].iter()),
        }
    }
}

fn is_in_range(index: IndexColumn, layout: &Layout, test: &Test) -> bool {
    let Some(size) = index.field.size(test) else {
        return false;
    };
    let mut tokens = index.column.tokens(layout, test);
    tokens.all(|token| index.position(token).is_some_and(|at| at < size))
}

fn are_distinct<T: Ord>(values: impl Iterator<Item = T>) -> bool {
    let mut sorted: Vec<T> = values.collect();
    sorted.sort_unstable();
    sorted.windows(2).all(|pair| pair[0] != pair[1])
}

pub fn find_rules(evidence: &Evidence<'_>, indices: &[IndexColumn]) -> Vec<Rule> {
    let mut rules = pairs::propose(evidence, indices);
    rules.extend(graphs::propose(evidence));
    rules.extend(stock::propose_memberships(evidence));
    for (part, shape) in evidence.layout.parts.iter().enumerate() {
        if shape.has_many_lines() {
            rules.push(Rule::DistinctLines(part));
        }
    }
    rules.retain(|rule| evidence.always_holds(rule));
    rules.extend(indices.iter().copied().map(Rule::InRange));
    rules.extend(lists::find(evidence, indices));
    rules.extend(limits::find(evidence, indices));
    rules.extend(stock::find(evidence));
    rules
}
