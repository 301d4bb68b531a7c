//! The files in which a paused session says where to resume.

use super::project::Project;

#[test]
fn a_handoff_is_stale_only_in_a_done_phase() {
    let phases = [
        ("1", true),
        ("\"01-store\"", true),
        ("\"Phase 1\"", true),
        ("2", false),
        ("\"03\"", false),
        ("\"new-milestone\"", false),
        ("null", false),
    ];
    for (phase, is_stale) in phases {
        let project = Project::new();
        project.file("HANDOFF.json", format!("{{\"phase\": {phase}}}"));
        project.finds(if is_stale { &["handoff_stale"] } else { &[] });
    }
}

#[test]
fn a_note_is_stale_also_in_the_current_phase_and_a_sure_fix_never_deletes_it() {
    let project = Project::new();
    let note = "phases/01-store/.continue-here.md";
    project
        .file(note, "Next: run plan 1")
        .position("Phase: 1 of 3\nStatus: Complete")
        .finds(&["handoff_stale"]);
    project.position("Phase: 2 of 3").json("fix --yes");
    assert!(
        project.only("handoff_stale")["fix"]
            .as_str()
            .unwrap()
            .starts_with(&format!("delete {note}"))
    );
    project.file(note, "").finds(&[]);
}

#[test]
fn a_handoff_that_does_not_parse_is_named() {
    assert_eq!(
        Project::new()
            .file("HANDOFF.json", "{\"phase\": 1,")
            .only("file_unreadable")["severity"],
        "info"
    );
}

#[test]
fn the_details_of_a_shipped_phase_do_not_make_it_live() {
    let project = Project::new();
    let shipped = "<details><summary>v1.0</summary>\n\n- [x] Phase 1: Store\n\n</details>\n\n- [ ] Phase 2: Import\n";
    project.roadmap(&format!("{shipped}\n## Details\n\n### Phase 1: Store\n"));
    project
        .file("HANDOFF.json", r#"{"phase": "1"}"#)
        .finds(&["handoff_stale"]);
}
