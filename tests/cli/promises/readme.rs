//! The README's commands run as shown, and the manual's links lead somewhere.

use std::fs;

use regex::Regex;

use crate::support::{Sandbox, repository, snapshot};

fn readme() -> String {
    fs::read_to_string(repository().join("README.md")).unwrap()
}

/// A copy of the checkout's demo projects.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    let fixtures = snapshot(&repository().join("fixtures"));
    sandbox
        .lay(
            &fixtures
                .into_iter()
                .map(|(path, bytes)| (format!("fixtures/{path}"), bytes))
                .collect(),
        )
        .commit("checkout");
    sandbox
}

/// A line of three dots stands for lines left out.
#[test]
fn the_output_shown_is_the_real_output() {
    let readme = readme();
    let transcripts = Regex::new(r"(?s)```console\n\$ plan-doctor ([^\n]*)\n(.*?)```").unwrap();
    let transcripts: Vec<_> = transcripts.captures_iter(&readme).collect();
    assert!(!transcripts.is_empty());
    for transcript in transcripts {
        let pieces: Vec<String> = transcript[2].split("...\n").map(regex::escape).collect();
        let shown = Regex::new(&format!("(?s)^{}$", pieces.join(".*"))).unwrap();
        let printed = checkout().run(&transcript[1]).stdout;
        assert!(shown.is_match(&printed), "{printed}");
    }
}

#[test]
fn each_demo_command_runs_and_leaves_the_checkout_unchanged() {
    let readme = readme();
    let sandbox = checkout();
    let commands = Regex::new(r"(?m)^(?:cargo run -q --|plan-doctor) ([^#\n]*fixtures[^#\n]*)").unwrap();
    let commands: Vec<_> = commands.captures_iter(&readme).collect();
    assert!(commands.len() > 4);
    for command in commands {
        let run = sandbox.json(&command[1]);
        assert!(
            run.report()["status"] == "success" && !run.findings().is_empty(),
            "{}: {run:?}",
            &command[1]
        );
        assert_eq!(sandbox.git("status --porcelain"), "", "{}", &command[1]);
    }
}

#[test]
fn the_documented_configuration_is_valid() {
    let page = fs::read_to_string(repository().join("docs/configuration.md")).unwrap();
    let config = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let run = Sandbox::from_fixture("board")
        .write("plan-doctor.toml", config)
        .json("check");
    assert_eq!(run.finding("unused_ignore")["ignored_rule"], "phase_collision");
}

#[test]
fn every_link_in_the_manual_leads_to_a_page_and_a_heading() {
    let link = Regex::new(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)").unwrap();
    let code = Regex::new(r"(?ms)^````.*?^````|^```.*?^```|^    [^\n]*|`[^`\n]*`").unwrap();
    let docs = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in docs.chain([repository().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        for found in link.captures_iter(&code.replace_all(&text, "")) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            let target = fs::read_to_string(target).unwrap_or_else(|_| panic!("{}: {}", page.display(), &found[0]));
            let anchor = |line: &str| {
                let heading = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                heading.replace(|c: char| !(c.is_alphanumeric() || "-_".contains(c)), "")
            };
            let has = |wanted: regex::Match| {
                target
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(found.get(2).is_none_or(has), "{}: {}", page.display(), &found[0]);
        }
    }
}
