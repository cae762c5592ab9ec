//! Turns users' bytes and names into text that is safe and clear to show.

mod decode;
mod escape;
mod names;
mod wording;

pub use decode::{Decoded, decode, read_to_string};
pub use escape::{
    character_start, clipped, command_line, is_continuation, lines, shell_bytes, shell_word,
    visible,
};
pub use names::{
    file_name, file_stem, glob_covers, is_under, name, natural_order, nearest, path, relative,
    suggestion,
};
pub use wording::{count, with_constants};
