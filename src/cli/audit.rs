use super::Session;
use crate::model::{Result, fail};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Session) -> Result<u8> {
    fail!("`audit` is not built yet")
}
