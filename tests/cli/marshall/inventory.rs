use serde_json::json;

#[cfg(unix)]
use super::project;
use super::{ALPHA, LESSONS, LIVE, PHANTOM, SWEEP, TASK, assert_mentions, column, project_citing, task};
use crate::support::Sandbox;

#[test]
fn a_lesson_is_read_however_it_was_saved() {
    let sandbox = project_citing(PHANTOM);
    let utf16: Vec<u8> = format!("\u{feff}id={PHANTOM}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (content, is_live) in [
        (
            format!("\u{feff} id = {PHANTOM} \r\nstatus = active\r\n\r\n").into_bytes(),
            true,
        ),
        (utf16, true),
        (format!("id={PHANTOM}\rstatus=active\r\r# Title\r").into_bytes(), true),
        ([format!("id={PHANTOM}\ntitle=caf").as_bytes(), b"\xe9"].concat(), true),
        (
            format!("no pair\nid=x\nid={PHANTOM}\nstatus=old\nstatus=active").into_bytes(),
            true,
        ),
        (
            format!("id={PHANTOM}\n  # Title\nstatus=superseded\n").into_bytes(),
            true,
        ),
        (format!("id={PHANTOM}\n \nstatus=superseded\n").into_bytes(), true),
        (format!("id={PHANTOM}\nstatus=Active\n").into_bytes(), false),
        (format!("\nid={PHANTOM}\n").into_bytes(), false),
    ] {
        let run = sandbox.write(&format!("{LESSONS}/.hidden.md"), &content).run(SWEEP);
        assert_eq!(run.code == 0, is_live, "{}", String::from_utf8_lossy(&content));
    }
}

#[test]
fn a_tombstone_improves_the_advice_and_never_the_verdict() {
    let sandbox = project_citing(&format!("{LIVE} {PHANTOM}"));
    sandbox.write(
        &format!("{LESSONS}/.tombstones/{LIVE}.json"),
        r#"{"status": "removed"}"#,
    );
    for (tombstone, key, words) in [
        (json!({"status": "superseded", "superseded_by": LIVE}), "fix", LIVE),
        (
            json!({"status": "superseded", "superseded_by": "2026-01-01-00-009"}),
            "message",
            "itself not live",
        ),
        (json!({"status": "removed"}), "message", "was removed"),
        (json!({"status": "converted-to-plan"}), "message", "another plan"),
        (json!([]), "message", "not in the lesson inventory"),
    ] {
        let run = sandbox
            .write(&format!("{LESSONS}/.tombstones/{PHANTOM}.json"), tombstone.to_string())
            .json(SWEEP);
        assert_eq!(column(&run, "token"), [PHANTOM]);
        assert_mentions(&run.findings()[0][key], words);
    }
}

#[test]
fn an_empty_inventory_warns_once_and_an_unreadable_store_is_no_empty_one() {
    let sandbox = Sandbox::new();
    sandbox
        .write(TASK, task(PHANTOM))
        .write(&format!("{ALPHA}/tasks/TASK-002.json"), task(PHANTOM));
    assert_eq!(sandbox.run(SWEEP).stderr.lines().count(), 1);
    let before = sandbox.write(LESSONS, "a file in place of the store").snapshot();
    assert_eq!(
        sandbox.json("scan --all").report()["error"],
        "lesson_inventory_unavailable"
    );
    assert_eq!(sandbox.snapshot(), before);
}

#[cfg(unix)]
#[test]
fn the_command_runs_once_in_the_root_and_only_if_a_task_is_readable() {
    let sandbox = project();
    let scan = "-C .plan/local scan --all --no-emit --inventory-cmd 'cat >> calls; echo >> calls; echo lessons[0]:'";
    sandbox.write(TASK, "{").run(scan);
    assert!(!sandbox.path("calls").exists());
    sandbox
        .write(TASK, task(LIVE))
        .write(".plan/local/plans/beta/tasks/TASK-1.json", task(LIVE));
    assert_eq!(column(&sandbox.json(scan), "token")[..2], [LIVE, LIVE]);
    assert_eq!(sandbox.read("calls"), "\n");
}

#[cfg(unix)]
#[test]
fn only_the_id_cell_of_the_listing_is_decoded() {
    let sandbox = project_citing(PHANTOM);
    for listing in [
        format!("lessons[1]{{id,title}}:\r\n  \"{PHANTOM}\",a\tb\r\nnext: 1\r\n"),
        format!("lessons[2]{{title,id}}:\n  \"say \\\"a, b\\\" in C:\\dir\",{PHANTOM}\n  x,LL-17\n"),
    ] {
        let run = sandbox
            .write("listing", &listing)
            .run("scan --all --inventory-cmd 'cat listing'");
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{listing}");
    }
}

#[cfg(unix)]
#[test]
fn a_command_that_lists_no_lessons_is_an_error_only_when_one_is_cited() {
    let sandbox = project();
    for (script, cause) in [
        ("echo 'lessons[0]:'; echo boom >&2; exit 3", "boom"),
        ("./absent", "127"),
        (
            "printf 'status: error\\nmessage: no store\\nlessons[0]:\\n'",
            "no store",
        ),
        ("echo 'status: success'", "no `lessons` table"),
        (
            "printf 'lessons[2]{id}:\\n  2026-03-04-10-001\\ntotal: 2\\n'",
            "1 of the 2 rows",
        ),
        ("printf 'lessons[1]{title}:\\n  x\\n'", "no `id`"),
        ("yes", "8 MiB"),
    ] {
        let scan = "scan --all --inventory-cmd 'sh list.sh'";
        let run = sandbox.write("list.sh", script).write(TASK, task(LIVE)).json(scan);
        assert_eq!(
            (run.code, &run.report()["error"]),
            (1, &json!("lesson_inventory_unavailable")),
            "{script}"
        );
        assert_mentions(&run.report()["message"], cause);
        let run = sandbox.write(TASK, task("no citation")).run(scan);
        assert_eq!((run.code, run.stderr.lines().count()), (0, 1), "{script}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "waits out the 60-second limit"]
fn a_command_that_hangs_is_ended_with_its_children() {
    let sandbox = project_citing(LIVE);
    let run = sandbox.json("scan --all --inventory-cmd '(sleep 62; touch survived) & wait'");
    assert_mentions(&run.report()["message"], "ended after 60 seconds");
    std::thread::sleep(std::time::Duration::from_secs(4));
    assert!(!sandbox.path("survived").exists());
}
