//! All that is known of a generator's inputs, and so what may be changed in one of them.

use std::ops::RangeInclusive;

use super::columns::Column;
use super::dimensions::{Dimension, find_dimensions};
use super::graph::find_graphs;
use super::indices::{Evidence, IndexColumn, find_indices};
use super::infer::infer_layout;
use super::kinds::{Kind, Kinds, find_kinds};
use super::layout::{Count, Field, Height, Layout, Test};
use super::queries::mark_queries;
use super::rules::{Rule, find_rules};
use super::unexplained::Unexplained;
use crate::shrink::tokens::Line;

pub struct Profile {
    pub layout: Layout,
    pub kinds: Kinds,
    /// Every count of lines, tokens or letters.
    pub counts: Vec<Count>,
    pub indices: Vec<IndexColumn>,
    /// The indices that begin a list of edges.
    pub graphs: Vec<IndexColumn>,
    pub rules: Vec<Rule>,
    pub unexplained: Unexplained,
    pub dimensions: Vec<Dimension>,
    /// With a validator to refuse the wrong ones, guesses are worth trying.
    pub has_validator: bool,
}

impl Profile {
    pub fn learn(samples: &[Vec<Line>], has_validator: bool) -> Self {
        let mut layout = infer_layout(samples);
        let parsed = samples.iter().filter_map(|lines| layout.parse(lines));
        let tests: Vec<Test> = parsed.flatten().collect();
        mark_queries(&mut layout, &tests);

        let kinds = find_kinds(&layout, &tests);
        let mut counts = layout.counts();
        counts.extend(kinds.values().filter_map(Kind::text_length));

        let evidence = Evidence {
            layout: &layout,
            tests: &tests,
            kinds: &kinds,
            count_fields: counts.iter().map(|count| count.field).collect(),
        };
        let indices = find_indices(&evidence);
        let graphs = find_graphs(&layout, &indices);
        let rules = find_rules(&evidence, &indices, &graphs);
        let unexplained = Unexplained::find(&evidence, has_validator);

        let mut profile = Self {
            layout,
            kinds,
            counts,
            indices,
            graphs,
            rules,
            unexplained,
            dimensions: Vec::new(),
            has_validator,
        };
        profile.dimensions = find_dimensions(&profile, &tests);
        profile
    }

    /// Whether nothing had to be left alone for fear of breaking a count.
    pub fn is_understood(&self) -> bool {
        let Unexplained {
            frozen, free_parts, ..
        } = &self.unexplained;
        let mut parts = self.layout.parts.iter().enumerate();
        frozen.is_empty()
            && parts.all(|(at, part)| part.height != Height::Rest || free_parts.contains(&at))
    }

    pub fn dimension(&self, field: Field) -> Option<&Dimension> {
        self.dimensions
            .iter()
            .find(|dimension| dimension.has(field))
    }

    /// Whether `column` is a field that gives the size of a dimension.
    pub fn is_size(&self, column: Column) -> bool {
        let field = column.field(&self.layout);
        field.is_some_and(|field| self.dimension(field).is_some())
    }

    /// Whether the values in `column` are data, which may be made plainer.
    pub fn is_data(&self, column: Column) -> bool {
        !self.unexplained.frozen.contains(&column) && !self.is_size(column)
    }

    /// The values that a number of `column` may be given, if the column is numeric data.
    pub fn allowed_values(&self, column: Column) -> Option<RangeInclusive<i64>> {
        let &Kind::Number { low, high } = self.kinds.get(&column)? else {
            return None;
        };
        if !self.is_data(column) {
            return None;
        }
        if self.has_validator {
            return Some(i64::MIN..=i64::MAX);
        }
        // Renumbering may put the first vertex at an end of an edge where it was never seen.
        if column.field(&self.layout).is_none()
            && let Some(index) = self.indices.iter().find(|index| index.column == column)
        {
            return Some(index.base..=high);
        }
        Some(low..=high)
    }

    /// Whether `test` is fit to be tried.
    pub fn allows(&self, test: &Test) -> bool {
        let obeys_rules = || self.rules.iter().all(|rule| rule.holds(&self.layout, test));
        self.layout.fits(test)
            && self
                .kinds
                .iter()
                .all(|(&column, kind)| self.allows_column(column, kind, test))
            && (self.has_validator || obeys_rules())
    }

    fn allows_column(&self, column: Column, kind: &Kind, test: &Test) -> bool {
        if let Some(count) = kind.text_length() {
            let length = count.size(test);
            let mut words = column.tokens(&self.layout, test);
            return words.all(|word| !word.is_empty() && Some(word.len()) == length);
        }
        let Some(allowed) = self.allowed_values(column) else {
            return true;
        };
        let mut values = column.numbers(&self.layout, test);
        values.all(|value| allowed.contains(&value))
    }
}
