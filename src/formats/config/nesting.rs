//! Which `runner.toml` files apply to a path.
//!
//! That depends on where the path lies, and never on the current folder. Every file in a folder
//! above it applies, and a nearer one overrides a farther one key by key.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::Config;
use crate::formats::{Settings, without_parent_steps};
use crate::fs::file;
use crate::model::{Languages, Result, Toolchain};

static BUILT_IN: LazyLock<Arc<Config>> = LazyLock::new(|| {
    let languages = Languages::new(Default::default());
    let toolchain = Toolchain {
        languages: languages.clone(),
        ..Toolchain::default()
    };
    Arc::new(Config {
        path: PathBuf::new(),
        text: String::new(),
        languages,
        toolchain: Arc::new(toolchain),
        top: Settings::default(),
        table_keys: HashMap::new(),
        parent: None,
    })
});

impl Config {
    /// The settings where there is no file.
    pub fn built_in() -> Arc<Self> {
        BUILT_IN.clone()
    }

    /// The settings that apply in `folder`.
    pub fn around(folder: &Path) -> Result<Arc<Self>> {
        Self::built_in().descend(Path::new(""), &without_parent_steps(folder))
    }

    /// The settings that apply in the folder that holds `path`.
    pub fn above(path: &Path) -> Result<Arc<Self>> {
        path.parent().map_or(Ok(Self::built_in()), Self::around)
    }

    /// Adds the files in `top`, in `folder`, and in each folder between them.
    pub fn descend(mut self: Arc<Self>, top: &Path, folder: &Path) -> Result<Arc<Self>> {
        let folders = folder.ancestors().take_while(|up| up.starts_with(top));
        for folder in Vec::from_iter(folders).into_iter().rev() {
            if file::exists(&folder.join(Self::FILE)) {
                self = Arc::new(Self::load(folder, self)?);
            }
        }
        Ok(self)
    }

    /// This file and those above it, the nearest first.
    pub fn files(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |config| config.parent.as_deref())
    }
}
