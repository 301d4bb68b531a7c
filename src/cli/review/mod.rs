//! `plan-doctor review`

mod arguments;
mod panel;
mod progress;

use serde_json::{Value, json};

use super::session::Session;
use crate::disk::Project;
use crate::policy::Screened;
use crate::report::text::Line;
use crate::report::{Failure, Report, Threshold};
use crate::workflows::flywheel::{
    Context, Dispatcher, Filing, FindingsFile, Intake, Judgement, Prompts, Reviewer, Runner, Subject, Summary,
    Synthesis,
};
pub use arguments::Arguments;
use panel::{Hearing, Panel};
use progress::Spinners;

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let subject = Subject::load(&session.project, arguments.plan.as_deref())?;
    let root = session.project.root();
    let has_file_tools = arguments.agent.is_none_or(|agent| agent.can_read(root));
    let prompts = Prompts::new(&subject.plan, &Context::find(&session.project), has_file_tools);
    if let Some(reviewer) = arguments.print_prompt {
        return Ok(prompt_report(reviewer, prompts.of(reviewer)));
    }
    let (panel, judge) = (
        Panel::of(arguments, &session.project)?,
        judge(arguments, &session.project)?,
    );
    if let Some(destination) = &subject.destination {
        destination.probe(&session.project.relative(&destination.path))?;
    }

    let spinners = Spinners::default();
    let dispatcher = Dispatcher {
        directory: root,
        timeout: arguments.timeout,
        progress: &spinners,
    };
    let Hearing {
        answers,
        notices,
        unrecorded,
    } = panel.hear(&dispatcher, &prompts, &subject.plan)?;
    let mut intake = Intake::of(answers, &subject.plan.places);
    intake.notices.extend(notices);
    if arguments.agent.is_some_and(|agent| agent.must_stay_out_of(root)) {
        intake.notices.push("opencode ran outside the project and could not open its files, since it would have loaded the project's plugins or ignored its rules on reading".to_owned());
    }
    let judgement = Judgement::seek(judge.as_ref(), &dispatcher, &subject.plan, &intake)?;
    Ok(publish(
        session,
        &subject,
        &intake,
        &judgement,
        &panel.retry_advice(arguments),
        unrecorded,
    ))
}

fn prompt_report(reviewer: Reviewer, prompt: String) -> Report {
    let mut report = Report::default();
    report.text.opening = prompt.lines().map(Line::plain).collect();
    report.set("reviewer", reviewer.name());
    report.set("prompt", prompt);
    report
}

fn judge(arguments: &Arguments, project: &Project) -> Result<Option<Runner>, Failure> {
    match &arguments.judge_cmd {
        _ if arguments.no_judge => Ok(None),
        Some(line) => Ok(Some(Runner::Shell(line.clone()))),
        None => panel::runner(arguments, project),
    }
}

fn publish(
    session: &Session,
    subject: &Subject,
    intake: &Intake,
    judgement: &Judgement,
    retry: &str,
    unrecorded: usize,
) -> Report {
    let Synthesis {
        published,
        groups,
        open_questions,
        trimmed,
    } = Synthesis::of(intake, &judgement.decisions, &subject.plan);
    let Screened {
        kept: published,
        ignored,
    } = session.policy.screen(published);
    let mut notices = [subject.notices.as_slice(), &intake.notices, &judgement.notices].concat();
    let findings_file = subject
        .destination
        .as_ref()
        .map(|destination| session.project.relative(&destination.path));
    let (mut filing, mut refusal) = (Filing::NoSession, None);
    if let Some((destination, path)) = subject.destination.as_ref().zip(findings_file.as_deref()) {
        let file = FindingsFile::new(published.iter().map(|each| &each.entry), &open_questions);
        match file.write(destination, path, intake.coverage()) {
            Ok(backup) => {
                filing = Filing::Written {
                    path,
                    plugin: destination.plugin,
                };
                let backup = backup.map(|backup| session.project.relative(&backup));
                notices.extend(backup.map(|backup| format!("the earlier findings are now in {backup}")));
            }
            // The models have been paid for, so the report still gives what they found.
            Err(failure) => (filing, refusal) = (Filing::Failed, Some(failure)),
        }
    }

    let total = intake.concerns.len() + judgement.decisions.raised.len();
    let summary = Summary {
        total,
        unrecorded,
        name: &subject.name,
        intake,
        judge: judgement.status,
        published: &published,
        groups,
        open_questions: &open_questions,
        trimmed: &trimmed,
        notices: &notices,
        filing,
        retry,
    };
    let text = summary.page();
    let kept = published.into_iter().map(|each| each.finding).collect();
    let could_not_finish = refusal.is_some();
    let mut report = Report {
        text,
        refusal,
        could_not_finish,
        ..session.report(Screened { kept, ignored }, Threshold::Error)
    };
    let trimmed = trimmed
        .iter()
        .map(|trim| json!({"title": trim.title, "priority": trim.priority, "reason": trim.reason.as_str()}));
    report.set("findings_file", findings_file.filter(|_| !could_not_finish));
    report.set("total", total);
    report.set("groups", groups);
    report.set("judge", judgement.status.as_str());
    report.set("reviewers_failed", intake.reviewers_failed());
    report.notes.extend(
        open_questions
            .iter()
            .map(|question| format!("Open question: {question}")),
    );
    report.set("open_questions", open_questions);
    report.set("trimmed", trimmed.collect::<Value>());
    report.set("notices", notices);
    report.set("reviews_with_no_plan", unrecorded);
    let mut unplaced = Vec::new();
    for (reviewer, text) in intake.unplaced_texts() {
        report.notes.push(format!("{reviewer} also wrote:\n{text}"));
        unplaced.push(json!({"reviewer": reviewer.name(), "text": text}));
    }
    report.set("unplaced", unplaced);
    report
}
