//! What the readers of Kattis, Polygon and Library Checker packages have in common.

use std::path::{Component, Path};
use std::sync::Arc;

use crate::model::{MissingToolchain, Rules, Toolchain};

/// The rules of any package. Its author chose how outputs are compared, and may have solutions in
/// languages that this machine lacks.
pub fn package_rules(toolchain: Toolchain) -> Rules {
    Rules {
        toolchain: Arc::new(toolchain),
        missing_toolchain: MissingToolchain::Skip,
        comparison_is_fixed: true,
        ..Rules::default()
    }
}

/// Whether a path that a package gives stays inside the folder that it starts from.
pub fn stays_inside(relative: &Path) -> bool {
    let mut parts = relative.components();
    parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// The number of the line in which a parser stopped, `offset` bytes into `document`.
pub fn line_at(document: &str, offset: usize) -> usize {
    let before = document.bytes().take(offset);
    before.filter(|&byte| byte == b'\n').count() + 1
}
