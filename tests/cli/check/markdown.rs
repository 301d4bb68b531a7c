use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::add_unlisted_ticket;
use crate::support::Sandbox;

/// The text of each row's cells. Any markup but headings, tables, code and our line breaks is a failure.
fn rows(markdown: &str) -> Vec<Vec<String>> {
    let mut rows = Vec::<Vec<String>>::new();
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Start(Tag::TableHead | Tag::TableRow) => rows.push(Vec::new()),
            Event::Start(Tag::TableCell) => text.clear(),
            Event::End(TagEnd::TableCell) => rows.last_mut().unwrap().push(text.replace('\u{2060}', "")),
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::InlineHtml(html) if &*html == "<br>" => {}
            Event::Start(Tag::Heading { .. } | Tag::Paragraph | Tag::Table(_)) | Event::End(_) => {}
            other => panic!("{other:?} in {markdown}"),
        }
    }
    rows
}

#[cfg(unix)]
#[test]
fn the_users_text_stays_text() {
    for hostile in [
        "a|b",
        "a\\|b",
        "` <img src=x> `",
        "`[a](b)",
        "``*a*``",
        "__a__ ~~b~~ $c$",
        "&amp; @team #12 www.a.b",
    ] {
        let sandbox = Sandbox::new();
        super::add_ticket(&sandbox, &format!("{hostile}/backlog"), "0001-login");
        sandbox.write(
            &format!("{hostile}/backlog/0001-login.md"),
            format!("# login\n\n**Status:** x {hostile} x\n"),
        );
        let markdown = sandbox.run("check --format markdown").stdout;
        let rows = rows(&markdown);
        assert_eq!(rows[1][2], format!("{hostile}/backlog"));
        assert_eq!(rows[3][2], format!("{hostile}/backlog/STATUS.md:5"), "{markdown}");
        assert!(!markdown.lines().nth(4).unwrap().contains("@team"), "{markdown}");
    }
}

#[test]
fn a_long_report_fits_in_a_comment_and_an_error_is_shown() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("check --format markdown");
    assert!(run.code == 2 && run.stdout.contains("`nothing_to_check`"), "{run:?}");
    for id in 1..=600 {
        add_unlisted_ticket(&sandbox, "backlog", &format!("{id:04}-task"));
    }
    let markdown = sandbox.run("check --format markdown").stdout;
    assert!(markdown.len() < 65_536 && markdown.contains("more; `--verbose`"));
    assert_eq!(
        rows(&sandbox.run("check --format markdown --verbose").stdout).len(),
        603
    );
}
