mod bad_input;
mod handoff;
mod plans;
mod profiles;
pub mod project;
mod properties;
mod report;
mod requirements;
mod roadmap;
mod roadmap_shape;
mod state;
mod structure;
mod verification;

#[test]
fn cases() {
    crate::support::case::run_family("health");
}
