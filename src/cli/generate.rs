use super::Session;
use crate::model::Result;

/// Write the generated cases as files
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Session) -> Result<u8> {
    Ok(2)
}
