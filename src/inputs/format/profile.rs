//! All that is known of a generator's inputs, and so what may be changed in one of them.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::columns::{Column, all_columns, shared_columns};
use super::dimensions::{Dimension, find_dimensions};
use super::graph::find_graphs;
use super::indices::{Evidence, IndexColumn, find_indices};
use super::infer::infer_layouts;
use super::kinds::{Kind, Kinds, find_kinds};
use super::layout::{Count, Field, Layout, Test};
use super::queries::mark_queries;
use super::rules::{Rule, find_rules};
use super::unexplained::Unexplained;
use crate::inputs::tokens::{Line, number, split};

/// With more ways than this to read the samples, none of them is trusted.
const MAX_READINGS: usize = 24;
/// A position that is never below this is so by chance. A lower bound is more likely by design.
const GREATEST_FIRST_POSITION: i64 = 3;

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
    /// The other ways to read the samples. Any of them could be the right one.
    rivals: Vec<Profile>,
}

impl Profile {
    pub fn learn(samples: &[Vec<Line>], has_validator: bool) -> Self {
        let mut layouts = infer_layouts(samples);
        let is_ambiguous = layouts.len() > MAX_READINGS;
        layouts.truncate(if is_ambiguous { 1 } else { MAX_READINGS });
        let read = |layout| Self::of_layout(layout, samples, has_validator);
        let mut readings: Vec<Self> = layouts.into_iter().map(read).collect();
        // Lines that are given to the wrong part lose the structure that they had.
        readings.sort_by_key(|reading| {
            let rules = reading.rules.iter();
            Reverse(rules.filter(|rule| rule.is_structural()).count())
        });
        let mut likeliest = readings.remove(0);
        if !has_validator {
            // A reading that explains nothing cannot say which candidates would break it.
            let is_doubtful = readings.iter().any(|rival| rival.unexplained.is_opaque);
            likeliest.unexplained.is_opaque |= is_ambiguous || is_doubtful;
            likeliest.rivals = readings;
        }
        likeliest
    }

    fn of_layout(mut layout: Layout, samples: &[Vec<Line>], has_validator: bool) -> Self {
        let parsed = samples.iter().filter_map(|lines| layout.parse(lines));
        let tests: Vec<Test> = parsed.flatten().collect();
        mark_queries(&mut layout, &tests);

        let kinds = find_kinds(all_columns(&layout, &tests), &layout, &tests);
        let mut counts = layout.counts();
        counts.extend(kinds.values().filter_map(Kind::text_length));

        let evidence = Evidence {
            layout: &layout,
            tests: &tests,
            kinds: &kinds,
            shared_kinds: find_kinds(shared_columns(&layout, &tests), &layout, &tests),
            count_fields: counts.iter().map(|count| count.field).collect(),
        };
        let indices = find_indices(&evidence);
        let graphs = find_graphs(&layout, &indices);
        let rules = find_rules(&evidence, &indices);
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
            rivals: Vec::new(),
        };
        profile.dimensions = find_dimensions(&profile, &tests);
        profile
    }

    /// Whether nothing had to be left alone for fear of breaking a count.
    pub fn is_understood(&self) -> bool {
        !self.unexplained.is_opaque && self.unexplained.frozen.is_empty()
    }

    pub fn dimension(&self, field: Field) -> Option<&Dimension> {
        self.dimensions
            .iter()
            .find(|dimension| dimension.has(field))
    }

    /// Whether `column` is a field that gives the size of a dimension, or the size of a block.
    pub fn is_size(&self, column: Column) -> bool {
        let field = column.field(&self.layout);
        column.is_block_size(&self.layout)
            || field.is_some_and(|field| self.dimension(field).is_some())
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
        // Among many positions the early ones may never be seen, yet renumbering leads to them.
        // Only the very first is left out, since it may be special, as a root is.
        if column.field(&self.layout).is_none()
            && low > GREATEST_FIRST_POSITION
            && self.indices.iter().any(|index| index.column == column)
        {
            return Some(2..=high);
        }
        Some(low..=high)
    }

    /// Whether `test` is fit to be tried.
    pub fn allows(&self, test: &Test) -> bool {
        let obeys_rules = || self.rules.iter().all(|rule| rule.holds(&self.layout, test));
        self.layout.reads_back(test)
            && self
                .kinds
                .iter()
                .all(|(&column, kind)| self.allows_column(column, kind, test))
            && (self.has_validator || obeys_rules())
    }

    /// Whether `input` is valid under every other way to read the samples.
    pub fn rivals_allow(&self, input: &[u8]) -> bool {
        self.rivals.iter().all(|rival| {
            let tests = rival.layout.parse(&split(input));
            tests.is_some_and(|tests| tests.iter().all(|test| rival.allows(test)))
        })
    }

    fn allows_column(&self, column: Column, kind: &Kind, test: &Test) -> bool {
        if let Some(count) = kind.text_length() {
            let length = count.size(test);
            let mut words = column.tokens(&self.layout, test);
            return words.all(|word| !word.is_empty() && Some(word.len()) == length);
        }
        let mut tokens = column.tokens(&self.layout, test);
        if kind.is_number() && tokens.any(|token| number(token).is_none()) {
            return false;
        }
        let Some(allowed) = self.allowed_values(column) else {
            return true;
        };
        let mut values = column.numbers(&self.layout, test);
        values.all(|value| allowed.contains(&value))
    }
}
