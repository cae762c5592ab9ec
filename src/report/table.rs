//! Aligns columns of styled text.

use unicode_width::UnicodeWidthStr;

use super::style::plain;

/// One line for each row. The last cell of a row may be of any length.
pub fn align(rows: &[Vec<String>], indent: &str) -> String {
    let width = |cell: &String| plain(cell).width();
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (column, cell) in row.iter().enumerate().rev().skip(1) {
            widths[column] = widths[column].max(width(cell));
        }
    }
    let mut text = String::new();
    for row in rows {
        let padded = row.iter().zip(&widths).map(|(cell, &wide)| {
            format!("{cell}{}", " ".repeat(wide.saturating_sub(width(cell)) + 2))
        });
        text += &format!("{indent}{}\n", padded.collect::<String>().trim_end());
    }
    text
}
