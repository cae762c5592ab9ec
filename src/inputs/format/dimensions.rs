//! Finds the sizes that can be lowered, such as the number of elements, rows or vertices.

use std::collections::BTreeSet;

use super::columns::Column;
use super::layout::{Field, Layout, Test, Width, fields};
use super::profile::Profile;
use super::varies;

pub struct Dimension {
    /// Fields that always moved together. Any of them could be the count, so they all change.
    pub fields: Vec<Field>,
    /// The first field is never lowered below this.
    pub min_size: usize,
}

impl Dimension {
    pub fn has(&self, field: Field) -> bool {
        self.fields.contains(&field)
    }
}

/// Reads everything in `profile` but its dimensions.
pub fn find_dimensions(profile: &Profile, tests: &[Test]) -> Vec<Dimension> {
    let mut dimensions: Vec<Dimension> = Vec::new();
    for field in size_fields(profile) {
        if dimensions.iter().any(|dimension| dimension.has(field)) {
            continue;
        }
        let is_constant = !varies(tests.iter().map(|test| field.value(test)));
        let fields: Vec<Field> = fields(&profile.layout.parts)
            .filter(|&other| are_tied(field, other, tests))
            .collect();
        let min_size = min_size(profile, &fields, is_constant, tests);
        dimensions.push(Dimension { fields, min_size });
    }
    dimensions
}

/// The fields that count something, and those that bound the positions in a list.
fn size_fields(profile: &Profile) -> BTreeSet<Field> {
    let mut fields: BTreeSet<Field> = profile.counts.iter().map(|count| count.field).collect();
    for index in &profile.indices {
        if index.column.field(&profile.layout).is_none() {
            fields.insert(index.field);
        }
    }
    fields
}

/// Whether two fields are always equal, or always one apart as a tree's vertices and edges are.
///
/// Two constants may be so by chance, but then either could be the count.
fn are_tied(field: Field, other: Field, tests: &[Test]) -> bool {
    let gap = |test: &Test| other.value(test)?.checked_sub(field.value(test)?);
    !varies(tests.iter().map(gap)) && tests.iter().all(|test| matches!(gap(test), Some(-1..=1)))
}

/// The least size that is surely valid for the dimension of the `tied` fields.
fn min_size(profile: &Profile, tied: &[Field], is_constant: bool, tests: &[Test]) -> usize {
    if profile.has_validator {
        return 0;
    }
    let frozen = &profile.unexplained.frozen;
    let is_frozen = tied
        .iter()
        .any(|&field| frozen.contains(&Column::from(field)));
    if is_frozen || (is_constant && may_size_fixed_parts(&profile.layout, tied, tests)) {
        return usize::MAX;
    }
    // No list is emptied, not even one of `n - 1` items, unless the generator has done so.
    let mut own_counts = profile
        .counts
        .iter()
        .filter(|count| tied.contains(&count.field));
    let differ = |test: &Test| varies(tied.iter().map(|field| field.value(test)));
    let may_count_one_less = own_counts.any(|count| count.plus < 0) || tests.iter().any(differ);
    let safe_size = if may_count_one_less { 2 } else { 1 };
    let sizes = tests.iter().filter_map(|test| tied.first()?.size(test));
    sizes.min().unwrap_or(0).min(safe_size)
}

/// Whether one of these constant fields could be the width of lines that were read as records,
/// or the number of lines that were read one by one.
fn may_size_fixed_parts(layout: &Layout, tied: &[Field], tests: &[Test]) -> bool {
    tied.iter().any(|field| {
        let Some(size) = tests.first().and_then(|test| field.size(test)) else {
            return false;
        };
        let later = &layout.parts[field.part + 1..];
        let single_lines = later.iter().filter(|part| !part.has_many_lines());
        single_lines.count() >= size || later.iter().any(|part| part.width == Width::Fixed(size))
    })
}
