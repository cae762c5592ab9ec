//! Edits single cells of a CSV file, and leaves every other byte as it is.
//!
//! Writing the parsed rows out again could change the quoting, the line ends or the encoding. So
//! the original bytes are kept, and each new cell is spliced into them.

use std::ops::Range;

pub struct Sheet {
    bytes: Vec<u8>,
    pub delimiter: u8,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// Its byte offset in the file. This may point at the line breaks that come before the row.
    start: usize,
    pub line: u64,
    cells: Vec<String>,
}

/// A new text for one cell.
pub struct Edit {
    pub row: usize,
    pub column: usize,
    pub text: String,
}

impl Row {
    /// A spreadsheet may leave out empty cells at the end of a row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn cells(&self) -> &[String] {
        &self.cells
    }

    /// The column of the first cell that holds `title`.
    pub fn find(&self, title: &str) -> Option<usize> {
        self.cells
            .iter()
            .position(|cell| cell.eq_ignore_ascii_case(title))
    }
}

impl Sheet {
    /// The bytes may be in any encoding that keeps ASCII as it is.
    pub fn parse(bytes: &[u8], delimiter: u8) -> Self {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(bytes);
        let mut rows = Vec::new();
        for record in reader.byte_records().map_while(Result::ok) {
            let cell = |cell: &[u8]| String::from_utf8_lossy(cell).trim().replace('\u{a0}', " ");
            rows.push(Row {
                start: record.position().map_or(0, |at| at.byte() as usize),
                line: record.position().map_or(0, csv::Position::line),
                cells: record.iter().map(cell).collect(),
            });
        }
        Self {
            bytes: bytes.to_vec(),
            delimiter,
            rows,
        }
    }

    /// The whole file, with at most one edit in each row.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Vec<u8> {
        edits.sort_by_cached_key(|edit| edit.row);
        let mut bytes = Vec::new();
        let mut copied = 0;
        for edit in edits {
            let (span, lacking) = self.span(&self.rows[edit.row], edit.column);
            bytes.extend(&self.bytes[copied..span.start]);
            bytes.extend(std::iter::repeat_n(self.delimiter, lacking));
            if edit.text.as_bytes().contains(&self.delimiter) {
                bytes.extend(format!("\"{}\"", edit.text).as_bytes());
            } else {
                bytes.extend(edit.text.as_bytes());
            }
            copied = span.end;
        }
        bytes.extend(&self.bytes[copied..]);
        bytes
    }

    /// Where a cell lies, and how many delimiters a short row lacks before it. The library gives
    /// the places of rows only.
    fn span(&self, row: &Row, column: usize) -> (Range<usize>, usize) {
        let is_line_end = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let mut start = row.start
            + self.bytes[row.start..]
                .iter()
                .take_while(is_line_end)
                .count();
        for passed in 0..column {
            let end = self.end_of_cell(start);
            if self.bytes.get(end) != Some(&self.delimiter) {
                return (end..end, column - passed);
            }
            start = end + 1;
        }
        (start..self.end_of_cell(start), 0)
    }

    fn end_of_cell(&self, start: usize) -> usize {
        // A quote means something only at the start of a cell, or next to one that does.
        let mut is_quoted = false;
        let mut may_open = true;
        for (at, &byte) in self.bytes.iter().enumerate().skip(start) {
            if byte == b'"' && (is_quoted || may_open) {
                is_quoted = !is_quoted;
                may_open = true;
            } else if !is_quoted && [self.delimiter, b'\r', b'\n'].contains(&byte) {
                return at;
            } else {
                may_open = false;
            }
        }
        self.bytes.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_edit_changes_one_cell(text in "[a\",\r\n]{0,24}", row in 0usize..3, column in 0usize..4) {

            let sheet = Sheet::parse(text.as_bytes(), b',');
            if row + 1 < sheet.rows.len() {
                let edit = Edit { row, column, text: "7,5".to_owned() };
                let after = Sheet::parse(&sheet.edited(vec![edit]), b',');
                prop_assert_eq!(after.rows.len(), sheet.rows.len());
                for (y, x) in (0..sheet.rows.len()).flat_map(|y| (0..25).map(move |x| (y, x))) {
                    let wanted = if (y, x) == (row, column) { "7,5" } else { sheet.rows[y].cell(x) };
                    prop_assert_eq!(after.rows[y].cell(x), wanted);
                }
            }
        }
    }
}
