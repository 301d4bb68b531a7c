use super::session::Session;
use crate::report::{Failure, Report};

#[derive(Debug, clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: &Arguments, _session: &Session) -> Result<Report, Failure> {
    Err(Failure::new("unavailable", "this command is not built yet"))
}
