mod bad_input;
mod plans;
mod profiles;
pub mod project;
mod properties;
mod report;
mod roadmap;
mod state;
mod verification;

#[test]
fn cases() {
    crate::support::case::run_family("health");
}
