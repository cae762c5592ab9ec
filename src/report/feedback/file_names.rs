//! A safe file name for each student, which no other student can come to have.

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

use crate::exec::system;
use crate::report::class::Student;

const STEM_BYTES: usize = 100;

/// A name that had to change, or that differs from another only in case, gets a hash of itself.
/// Unlike a counter, that cannot pass to another student when the class changes.
pub fn of(students: &[Student<'_>]) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for student in students {
        *uses.entry(student.name.to_lowercase()).or_default() += 1;
    }
    let mut taken = HashSet::new();
    let mut file_names = Vec::new();
    for student in students {
        let mut stem = safe_stem(student.name);
        let is_shared = uses[&student.name.to_lowercase()] > 1;
        if stem != student.name || stem.is_empty() || is_shared || system::refuses_name(&stem) {
            stem += &format!("+{}", short_hash(student.name));
        }
        while !taken.insert(stem.to_lowercase()) {
            stem.push('+');
        }
        file_names.push(stem + ".txt");
    }
    file_names
}

fn safe_stem(name: &str) -> String {
    let mut stem = String::new();
    for (at, c) in name[..name.floor_char_boundary(STEM_BYTES)].char_indices() {
        let is_safe = !c.is_ascii() || c.is_alphanumeric() || (at > 0 && "-. ".contains(c));
        stem.push(if is_safe { c } else { '_' });
    }
    stem
}

fn short_hash(name: &str) -> String {
    let digest = Sha256::digest(name);
    digest[..4]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
