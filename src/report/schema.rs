//! Keeps `docs/schema/` in step with the types.

use std::path::Path;

use schemars::generate::SchemaSettings;

use super::Report;
use crate::formats::Settings;

fn check<T: schemars::JsonSchema>(file: &str) {
    // Draft 7 is the latest that editors' TOML plug-ins read.
    let schema = SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<T>();
    let wanted = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs/schema")
        .join(file);
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).is_ok_and(|stored| stored == wanted),
        "docs/schema/{file} is stale; run `UPDATE_SCHEMAS=1 cargo test --lib schema`"
    );
}

/// The results of one run.
#[derive(schemars::JsonSchema)]
#[schemars(title = "Report")]
#[expect(dead_code, reason = "only the schema is made from it")]
struct SealedReport {
    #[schemars(flatten)]
    report: Report,
    /// Shows the runner that the file is as it was written. A report on a stream has none.
    runner_checksum: Option<String>,
}

#[test]
fn the_schema_of_the_report_is_current() {
    check::<SealedReport>("report.json");
}

#[test]
fn the_schema_of_the_settings_is_current() {
    check::<Settings>("settings.json");
}
