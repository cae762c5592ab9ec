//! Aligns columns of styled text.

use unicode_width::UnicodeWidthStr;

use super::style::plain;

const GAP: usize = 2;

/// One line for each row. The last cell of a row may be of any length.
pub fn align(rows: &[Vec<String>], indent: &str) -> String {
    let widths = column_widths(rows);
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, column_width) in row.iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(column_width.saturating_sub(width(cell)) + GAP);
        }
        text += &format!("{indent}{}\n", line.trim_end());
    }
    text
}

fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let mut widths = vec![0; columns];
    for row in rows {
        let Some((_last, others)) = row.split_last() else {
            continue;
        };
        for (column, cell) in others.iter().enumerate() {
            widths[column] = widths[column].max(width(cell));
        }
    }
    widths
}

fn width(cell: &str) -> usize {
    plain(cell).width()
}
