//! Recognises lines whose first token says what the others mean, such as `1 i v` and `2 l r`.

use std::collections::BTreeMap;

use super::layout::{Field, Height, Layout, Line, Test, Token, Width, fields, number};

/// Longer lines are lists, not queries.
pub const LONGEST_QUERY: usize = 8;
const MOST_TAGS: usize = 8;
/// Fewer lines than this may keep a bound by chance.
const ENOUGH_LINES: usize = 20;

type Row<'a> = (&'a Test, &'a Line);

/// What a number on a line may never exceed.
#[derive(Clone, Copy)]
enum Bound {
    Header(Field),
    /// Another number on the line.
    Sibling(usize),
}

/// Marks the parts in which one kind of line keeps a bound that the others break.
pub fn tag(layout: &mut Layout, tests: &[Test]) {
    for part in 0..layout.parts.len() {
        let shape = layout.parts[part];
        if matches!(
            (shape.height, shape.width),
            (Height::Counted(_), Width::Fixed(2..) | Width::Ragged)
        ) {
            let rows = tests
                .iter()
                .flat_map(|test| test[part].iter().map(move |line| (test, line)));
            let headers: Vec<Field> = fields(&layout.parts[..part]).collect();
            if kinds_differ(&rows.collect::<Vec<_>>(), &headers) {
                layout.parts[part].width = Width::Tagged;
            }
        }
    }
}

fn kinds_differ(rows: &[Row<'_>], headers: &[Field]) -> bool {
    let mut kinds = BTreeMap::<(usize, Option<&Token>), Vec<Row<'_>>>::new();
    rows.iter().for_each(|&row| {
        kinds
            .entry((row.1.len(), row.1.first()))
            .or_default()
            .push(row)
    });
    // The vertices of small graphs take few values too, but they reach the size of the graph.
    let highest = rows
        .iter()
        .filter_map(|(_, line)| number(line.first()?))
        .max();
    let is_position = |&field: &Field| {
        keeps(rows.iter(), 0, Bound::Header(field))
            && rows.iter().all(|(test, _)| {
                field.value(test) <= highest.map(|highest| highest.saturating_add(2))
            })
    };
    // Or the next number comes close to them time and again, yet never makes a loop.
    let gaps = || {
        rows.iter()
            .filter_map(|(_, line)| Some(number(line.first()?)?.abs_diff(number(line.get(1)?)?)))
    };
    let are_edges =
        gaps().all(|gap| gap > 0) && gaps().filter(|&gap| gap == 1).count() >= ENOUGH_LINES;
    if kinds.len() > MOST_TAGS || headers.iter().any(is_position) || are_edges {
        return false;
    }
    let mut telling = kinds
        .iter()
        .filter(|((length, _), own)| *length <= LONGEST_QUERY && own.len() >= ENOUGH_LINES);
    telling.any(|(&(length, _), own)| {
        let alike = || rows.iter().filter(|(_, line)| line.len() == length);
        let mut bounds = headers
            .iter()
            .copied()
            .map(Bound::Header)
            .chain((1..length).map(Bound::Sibling));
        bounds.any(|bound| {
            (1..length)
                .any(|index| keeps(own.iter(), index, bound) && !keeps(alike(), index, bound))
        })
    })
}

fn keeps<'a>(mut rows: impl Iterator<Item = &'a Row<'a>>, index: usize, bound: Bound) -> bool {
    rows.all(|&(test, line)| {
        let at = |index: usize| number(line.get(index)?);
        let most = match bound {
            Bound::Header(field) => field.value(test),
            Bound::Sibling(other) => at(other),
        };
        at(index)
            .zip(most)
            .is_some_and(|(value, most)| value <= most)
    })
}
