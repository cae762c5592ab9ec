//! All that is known of a generator's inputs, and so what may be changed in one.

use std::collections::{BTreeMap, BTreeSet};

use super::columns::{self, Column, Kind, varies};
use super::infer::infer;
use super::layout::{Count, Field, Height, Layout, Line, Part, Test, Width, fields, number};
use super::queries;
use super::rules::{self, Index, Rule};

pub struct Profile {
    pub layout: Layout,
    pub kinds: BTreeMap<Column, Kind>,
    pub indices: Vec<Index>,
    pub rules: Vec<Rule>,
    /// The numbers that say how many elements or vertices there are.
    pub dimensions: Vec<Dimension>,
    /// Parts whose lines or tokens may be dropped though nothing counts them.
    pub loose_parts: BTreeSet<usize>,
    /// Likewise, columns whose strings may be shortened.
    pub loose_words: BTreeSet<Column>,
    /// Columns that may announce something in a way that was not understood.
    pub frozen: BTreeSet<Column>,
    /// With a validator to refuse them, guesses are worth trying.
    pub has_validator: bool,
}

pub struct Dimension {
    /// Fields that never differed. Any of them could be the count, so they change together.
    pub fields: Vec<Field>,
    pub least: usize,
}

impl Profile {
    pub fn of(samples: &[Vec<Line>], has_validator: bool) -> Self {
        let mut layout = infer(samples);
        let tests: Vec<Test> = samples
            .iter()
            .filter_map(|lines| layout.parse(lines))
            .flatten()
            .collect();
        queries::tag(&mut layout, &tests);
        let kinds = columns::observe(&layout, &tests);
        let (indices, rules, dimensions, loose_parts, loose_words, frozen) = Default::default();
        let mut profile = Self {
            layout,
            kinds,
            indices,
            rules,
            dimensions,
            loose_parts,
            loose_words,
            frozen,
            has_validator,
        };
        let counts = profile.counts().map(|count| count.field).collect();
        (profile.rules, profile.indices) =
            rules::learn(&profile.layout, &tests, &profile.kinds, &counts);
        profile.find_unexplained(&tests);
        profile.find_dimensions(&tests);
        profile
    }

    fn counts(&self) -> impl Iterator<Item = Count> {
        let of_parts = self.layout.parts.iter().flat_map(|part| {
            let height = if let Height::Counted(count) = part.height {
                Some(count)
            } else {
                None
            };
            [
                height,
                if let Width::Counted(count) = part.width {
                    Some(count)
                } else {
                    None
                },
            ]
        });
        let of_words = self.kinds.values().map(|kind| {
            if let Kind::Text { length, .. } = kind {
                *length
            } else {
                None
            }
        });
        of_parts.chain(of_words).flatten()
    }

    /// Decides, for each size that no count explains, whether an earlier number might.
    fn find_unexplained(&mut self, tests: &[Test]) {
        for (part, shape) in self.layout.parts.clone().into_iter().enumerate() {
            let is_number =
                |column: &Column| matches!(self.kinds.get(column), Some(Kind::Number { .. }));
            let before: Vec<Column> = fields(&self.layout.parts[..part])
                .map(Column::from)
                .filter(is_number)
                .collect();
            let own: Vec<Column> = self
                .kinds
                .keys()
                .filter(|column| column.part == part)
                .copied()
                .collect();
            let sizes = |size: &dyn Fn(&[Line], &Line) -> usize| -> Vec<(Vec<i64>, usize)> {
                let row = |test: &Test, line: &Line| {
                    let earlier = before
                        .iter()
                        .flat_map(|column| column.numbers(&self.layout, test));
                    let leading = line.iter().take(3).filter_map(|token| number(token));
                    (earlier.chain(leading).collect(), size(&test[part], line))
                };
                tests
                    .iter()
                    .filter_map(|test| Some(row(test, test[part].first()?)))
                    .take(400)
                    .collect()
            };
            let is_free = |sizes: &[(Vec<i64>, usize)]| {
                varies(sizes.iter().map(|row| row.1)) && !may_follow(sizes)
            };
            let is_safe = match (shape.height, shape.width) {
                (Height::Rest, Width::Ragged) => Some(false),
                (Height::Rest, _) => {
                    Some(before.is_empty() && is_free(&sizes(&|lines, _| lines.len())))
                }
                (_, Width::Free) => Some(
                    is_free(&sizes(&|_, line| line.len()))
                        && !may_follow(&sizes(&|_, line| line.join(&b' ').len())),
                ),
                _ => None,
            };
            let mut suspects = Vec::new();
            match is_safe {
                Some(is_safe) if is_safe || self.has_validator => self.loose_parts.extend([part]),
                Some(_) => suspects.extend(before.iter().chain(&own)),
                None => {}
            }
            for &column in &own {
                if !matches!(self.kinds[&column], Kind::Text { length: None, .. }) {
                    continue;
                }
                let lengths = sizes(&|_, line| line.get(column.index).map_or(0, |word| word.len()));
                // The rows of a board are of one length, which the problem fixes.
                let is_board = (shape.height != Height::One || self.layout.parts.len() > 2)
                    && !varies(lengths.iter().map(|row| row.1));
                let states_its_length = |line: &Line| {
                    line.get(column.index).is_none_or(|word| {
                        line.iter().any(|it| number(it) == Some(word.len() as i64))
                    })
                };
                if !self.has_validator
                    && tests
                        .iter()
                        .flat_map(|test| &test[part])
                        .all(states_its_length)
                {
                    suspects.extend(own.iter().filter(|other| is_number(other)));
                } else if self.has_validator || !(is_board || may_follow(&lengths)) {
                    self.loose_words.insert(column);
                } else if !is_board {
                    suspects.extend(
                        before
                            .iter()
                            .chain(own.iter().filter(|other| is_number(other))),
                    );
                }
            }
            self.frozen.extend(suspects.into_iter().copied::<Column>());
        }
    }

    fn find_dimensions(&mut self, tests: &[Test]) {
        let of_vertices = self
            .indices
            .iter()
            .filter(|index| index.column.field(&self.layout).is_none());
        let sizes: BTreeSet<Field> = self
            .counts()
            .map(|count| count.field)
            .chain(of_vertices.map(|at| at.field))
            .collect();
        for field in sizes {
            if self.dimension(field).is_some() {
                continue;
            }
            let is_constant = !varies(tests.iter().map(|test| field.value(test)));
            let is_tied = |other: &Field| {
                let gaps = || {
                    tests
                        .iter()
                        .map(|test| other.value(test)?.checked_sub(field.value(test)?))
                };
                !varies(gaps())
                    && gaps()
                        .all(|gap| gap == Some(0) || (!is_constant && matches!(gap, Some(-1 | 1))))
            };
            let tied: Vec<Field> = fields(&self.layout.parts).filter(is_tied).collect();
            let seen = tests
                .iter()
                .filter_map(|test| tied.first()?.size(test))
                .min()
                .unwrap_or_default();
            // Rows that always hold two or three numbers are more likely records than a grid.
            let is_record_width = self.layout.parts.iter().any(|part| {
                part.height != Height::One
                    && matches!(part.width, Width::Counted(count) if tied.contains(&count.field)
                        && is_constant && tests.iter().all(|test| count.of(test) <= Some(3)))
            });
            let is_frozen = tied
                .iter()
                .any(|&field| self.frozen.contains(&field.into()));
            let has_one_less = self
                .counts()
                .any(|count| tied.contains(&count.field) && count.plus < 0);
            let least = match self.has_validator {
                true => 0,
                false if is_frozen || is_record_width => usize::MAX,
                false => seen.min(1 + usize::from(has_one_less || tied.len() > 1 && !is_constant)),
            };
            self.dimensions.push(Dimension {
                fields: tied,
                least,
            });
        }
    }

    /// Whether nothing had to be left alone for fear of breaking a count.
    pub fn is_understood(&self) -> bool {
        let is_opaque = |(at, part): (usize, &Part)| {
            part.height == Height::Rest && !self.loose_parts.contains(&at)
        };
        self.frozen.is_empty() && !self.layout.parts.iter().enumerate().any(is_opaque)
    }

    pub fn dimension(&self, field: Field) -> Option<&Dimension> {
        self.dimensions
            .iter()
            .find(|dimension| dimension.fields.contains(&field))
    }

    /// Whether the values in `column` are data, free to be simplified.
    pub fn is_data(&self, column: Column) -> bool {
        !self.frozen.contains(&column)
            && column
                .field(&self.layout)
                .is_none_or(|field| self.dimension(field).is_none())
    }

    /// The least and the greatest value that a number of `column` may be given.
    pub fn range(&self, column: Column) -> Option<(i64, i64)> {
        let &Kind::Number { low, high } = self.kinds.get(&column)? else {
            return None;
        };
        // Renumbering makes a vertex of what was only ever seen at the other end of an edge.
        let base = self
            .indices
            .iter()
            .find(|index| index.column == column && column.field(&self.layout).is_none());
        Some(if self.has_validator {
            (i64::MIN, i64::MAX)
        } else {
            (base.map_or(low, |index| index.base), high)
        })
    }

    /// Whether `test` is fit to be tried.
    pub fn allows(&self, test: &Test) -> bool {
        let layout = &self.layout;
        let is_sound = |(&column, kind): (&Column, &Kind)| match (kind, self.range(column)) {
            (
                Kind::Text {
                    length: Some(count),
                    ..
                },
                _,
            ) => column
                .tokens(layout, test)
                .all(|word| !word.is_empty() && Some(word.len()) == count.of(test)),
            (_, Some((low, high))) if self.is_data(column) => column
                .numbers(layout, test)
                .all(|value| (low..=high).contains(&value)),
            _ => true,
        };
        layout.fits(test)
            && self.kinds.iter().all(is_sound)
            && (self.has_validator || self.rules.iter().all(|rule| rule.holds(layout, test)))
    }
}

/// Whether each size could be a growing function of the numbers that come with it.
fn may_follow(sizes: &[(Vec<i64>, usize)]) -> bool {
    let width = sizes
        .iter()
        .map(|row| row.0.len())
        .min()
        .unwrap_or_default();
    if !varies(sizes.iter().map(|row| row.1)) {
        return (0..width).any(|index| !varies(sizes.iter().map(|row| row.0[index])));
    }
    let refutes = |a: &(Vec<i64>, usize), b: &(Vec<i64>, usize)| {
        a.1 > b.1 && a.0.iter().zip(&b.0).all(|(a, b)| a <= b)
    };
    !sizes.iter().any(|a| sizes.iter().any(|b| refutes(a, b)))
}
