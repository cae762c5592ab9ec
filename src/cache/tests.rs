use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::exec::{Lookup, PathState, Trace};

fn cache_in(folder: &Path) -> Cache {
    Cache::open_at(&folder.join("cache"), u64::MAX).unwrap()
}

fn few_cases() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: crate::samples(100),
        ..crate::seeded()
    }
}

#[test]
fn keys_of_different_types_differ() {
    #[derive(Hash)]
    struct One(u8);
    #[derive(Hash)]
    struct Other(u8);
    assert_eq!(Key::of(&One(1)), Key::of(&One(1)));
    assert_ne!(Key::of(&One(1)), Key::of(&Other(1)));
}

#[test]
fn a_file_has_the_digest_that_the_standard_gives() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("million");
    fs::write(&file, "a".repeat(1_000_000)).unwrap();
    // This is the long example of FIPS 180-2.
    let published = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";
    assert_eq!(cache_in(folder.path()).sha256(&file).unwrap(), published);
}

#[test]
fn a_fresh_cache_finds_only_what_this_process_stored() {
    let folder = tempfile::tempdir().unwrap();
    let mut cache = cache_in(folder.path());
    let key = Key::of(&1);
    cache.put(&key, &"ours");
    cache.start_afresh();
    assert_eq!(cache.get::<String>(&key).as_deref(), Some("ours"));

    let path = cache.path_of(RECORDS, &key);
    let record = fs::read_to_string(&path).unwrap();
    fs::write(&path, record.replace(&*WRITER, "another")).unwrap();
    assert_eq!(cache.get::<String>(&key), None);
    assert_eq!(cache.get_history::<String>(&key).as_deref(), Some("ours"));
}

/// Puts one of five things at `path`: nothing, one of two files, or one of two folders.
fn put_state(path: &Path, state: u8) {
    let _ = crate::exec::remove_all(path);
    match state {
        0 => {}
        1 | 2 => fs::write(path, [state]).unwrap(),
        _ => fs::create_dir_all(path.join(state.to_string())).unwrap(),
    }
}

proptest! {
    #![proptest_config(few_cases())]

    #[test]
    fn a_damaged_record_is_never_misread(place in any::<prop::sample::Index>(), byte: u8) {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path());
        let key = Key::of(&1);
        cache.put(&key, &[12, 34]);
        let path = cache.path_of(RECORDS, &key);
        let mut record = fs::read(&path).unwrap();
        *place.get_mut(&mut record) = byte;
        fs::write(&path, record).unwrap();
        prop_assert!(cache.get::<Vec<u8>>(&key).is_none_or(|value| value == [12, 34]));
    }

    #[test]
    fn a_table_holds_the_last_value_of_each_row(runs in vec(vec((0..4_u8, any::<Option<String>>()), 0..4), 1..4)) {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path());
        let mut model = BTreeMap::new();
        // All are opened first, as by runners that work at once.
        let tables: Vec<Table<'_>> = runs.iter().map(|_| cache.table(Key::of(&0), 4)).collect();
        for (table, changes) in tables.iter().zip(runs) {
            for (row, value) in changes {
                match &value {
                    Some(value) => table.put(&Key::of(&row), value, &Reads::default()),
                    None => table.remove(&Key::of(&row)),
                }
                model.insert(row, value);
            }
            table.save();
        }
        let table = cache.table(Key::of(&0), 4);
        for (row, value) in model {
            prop_assert_eq!(table.get::<String>(&Key::of(&row)), value);
        }
    }

    #[test]
    fn reads_hold_just_while_a_program_would_find_the_same(before in 0..5_u8, after in 0..5_u8, is_listing: bool) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a b\nc");
        put_state(&path, before);
        // A fingerprint that was taken so soon after a change could not be trusted.
        while crate::exec::Stamp::of(&path).is_some_and(|stamp| stamp.is_recent()) {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let mut trace = Trace::default();
        trace.lookups.insert(Lookup {
            path: path.to_str().unwrap().to_owned(),
            is_listing,
            fingerprint: Some(PathState::of(&path, is_listing).fingerprint()),
        });
        let reads = cache_in(folder.path()).store_reads(&trace).unwrap();

        put_state(&path, after);
        let are_folders = before > 2 && after > 2;
        let looks_the_same = before == after || (are_folders && !is_listing);
        let cache = cache_in(folder.path());
        prop_assert_eq!(cache.is_current(&reads), looks_the_same);
        if !looks_the_same {
            prop_assert_eq!(cache.store_reads(&trace), Err(NotReusable::Changed));
        }
    }
}
