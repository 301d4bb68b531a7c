//! What a reviewer is told.

use std::collections::HashSet;

use super::{REVIEWERS, SPEC, project};

#[test]
fn each_prompt_has_its_own_focus_and_the_whole_plan_and_printing_writes_nothing() {
    let sandbox = project(&[]);
    sandbox.write(SPEC, sandbox.read(SPEC).replace("forty", "{{focus}}"));
    let before = sandbox.snapshot();
    let mut focuses = HashSet::new();
    for reviewer in REVIEWERS {
        let prompt = sandbox
            .run(&format!("review --print-prompt reviewer-{reviewer}"))
            .stdout;
        let shared = [
            &sandbox.read(SPEC),
            "PROJECT CONTEXT PATHS\nnone\n",
            "No findings.",
            "OPEN QUESTION:",
            "Shotgun Surgery",
        ];
        assert!(shared.iter().all(|text| prompt.contains(text)), "{prompt}");
        assert_eq!(
            sandbox.json(&format!("review --print-prompt {reviewer}")).report()["prompt"],
            prompt
        );
        focuses.insert(prompt.split_once("# Your focus").unwrap().1.to_owned());
    }
    assert_eq!((focuses.len(), sandbox.snapshot()), (6, before));
    assert_eq!(sandbox.run("review --print-prompt ance").code, 2);
}

#[test]
fn context_documents_are_listed_in_order_and_inlined_for_a_model_without_tools() {
    let sandbox = project(&[]);
    let listed = [
        "Agents.md",
        "CLAUDE.md",
        "docs/adrs/a/b.md",
        "docs/architecture.md",
        "docs/coding-guidelines-py.md",
    ];
    for path in listed.iter().chain(&["README.md", "docs/adrs/c.txt", "web/CLAUDE.md"]) {
        sandbox.write(path, format!("Text of {path}"));
    }
    sandbox.write("CLAUDE.md", "é".repeat(50_000));
    let prompt = |options| sandbox.run(&format!("review --print-prompt patterns {options}")).stdout;
    let listing = prompt("--agent claude");
    let inlined = prompt("--agent llm");
    assert!(
        listing.contains(&format!("PROJECT CONTEXT PATHS\n{}\n\n", listed.join("\n"))) && !listing.contains("Text of")
    );
    assert!(inlined.contains("Text of docs/coding-guidelines-py.md"));
    assert!((32_000..=32_768).contains(&(inlined.matches('é').count() * 2)));
}

#[cfg(unix)]
#[test]
fn a_document_that_links_out_of_the_project_is_not_inlined() {
    let sandbox = project(&[]);
    let outside = crate::support::Sandbox::new();
    std::os::unix::fs::symlink(
        outside.write("private", "Not for models").path("private"),
        sandbox.path("CLAUDE.md"),
    )
    .unwrap();
    let prompt = sandbox.run("review --print-prompt patterns --agent llm").stdout;
    assert!(prompt.contains("CLAUDE.md") && !prompt.contains("Not for models"));
}

#[cfg(unix)]
#[test]
fn a_link_sends_no_private_file() {
    use std::os::unix::fs::symlink;
    let sandbox = project(&[]);
    let outside = crate::support::Sandbox::new();
    symlink(
        sandbox.write(".env", "Not for models").path(".env"),
        sandbox.path("CLAUDE.md"),
    )
    .unwrap();
    assert!(
        !sandbox
            .run("review --print-prompt patterns --agent llm")
            .stdout
            .contains("Not for models")
    );

    std::fs::remove_file(sandbox.path(SPEC)).unwrap();
    symlink(
        outside.write("private.json", "{}").path("private.json"),
        sandbox.path(SPEC),
    )
    .unwrap();
    for plan in ["", "CLAUDE.md"] {
        assert_eq!(
            sandbox.json(&format!("review {plan} --print-prompt patterns")).report()["error"],
            "invalid_plan"
        );
    }
}
