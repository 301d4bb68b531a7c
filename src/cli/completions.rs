//! `completions`: a shell's completion script.

use clap::builder::PossibleValuesParser;

use crate::workflows;

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor completions bash \\
    > ~/.local/share/bash-completion/completions/plan-doctor
  plan-doctor completions fish > ~/.config/fish/completions/plan-doctor.fish")]
pub struct CompletionsArguments {
    /// The shell that will load the script
    shell: clap_complete::Shell,
}

pub fn script(arguments: &CompletionsArguments, command_line: clap::Command) -> Vec<u8> {
    let rule_ids = PossibleValuesParser::new(workflows::rules().into_iter().map(|rule| rule.id));
    let mut command_line = command_line.mut_subcommand("explain", |explain| {
        explain.mut_arg("rule", |rule| rule.value_parser(rule_ids))
    });
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command_line, env!("CARGO_PKG_NAME"), &mut script);
    script
}
