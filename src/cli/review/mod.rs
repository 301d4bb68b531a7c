//! Runs `plan-doctor review`.

mod answer_sources;
mod arguments;
mod progress;

use serde_json::json;

use super::session::Session;
use crate::disk::Project;
use crate::policy::Screened;
use crate::report::text::PageLine;
use crate::report::{Failure, Report, Threshold};
use crate::workflows::flywheel::review::{
    Dispatcher, Intake, Judgement, ProjectDocuments, Prompts, ReviewSubject, ReviewSummary, Reviewer, Runner, Synthesis,
};
use answer_sources::AnswerSources;
pub use arguments::ReviewArguments;
use progress::Spinners;

pub fn run(arguments: &ReviewArguments, session: &Session) -> Result<Report, Failure> {
    let subject = ReviewSubject::load(&session.project, arguments.plan.as_deref())?;
    let root = session.project.root();
    let has_file_tools = arguments.agent.is_none_or(|agent| agent.can_read(root));
    let prompts = Prompts::new(&subject.plan, &ProjectDocuments::find(&session.project), has_file_tools);
    if let Some(reviewer) = arguments.print_prompt {
        return Ok(prompt_report(reviewer, prompts.for_reviewer(reviewer)));
    }
    let sources = AnswerSources::new(arguments, &session.project)?;
    let judge = judge(arguments, &session.project)?;
    if let Some(file) = &subject.findings_file {
        file.probe()?;
    }

    let spinners = Spinners::default();
    let dispatcher = Dispatcher {
        directory: root,
        timeout: arguments.timeout,
        progress: &spinners,
    };
    let mut intake = sources.collect(&dispatcher, &prompts, &subject.plan)?;
    if arguments.agent.is_some_and(|agent| agent.must_stay_out_of(root)) {
        let notice = "opencode ran outside the project and could not open its files, since it would have loaded the \
                      project's plugins or ignored its rules on reading";
        intake.notices.push(notice.to_owned());
    }
    let judgement = Judgement::seek(judge.as_ref(), &dispatcher, &subject.plan, &intake)?;
    let retry_advice = sources.retry_advice(arguments);
    Ok(publish(session, &subject, &intake, &judgement, &retry_advice))
}

fn prompt_report(reviewer: Reviewer, prompt: String) -> Report {
    let mut report = Report::default();
    report.text.opening = prompt.lines().map(PageLine::plain).collect();
    report.set("reviewer", reviewer.name());
    report.set("prompt", prompt);
    report
}

fn judge(arguments: &ReviewArguments, project: &Project) -> Result<Option<Runner>, Failure> {
    match &arguments.judge_cmd {
        _ if arguments.no_judge => Ok(None),
        Some(line) => Ok(Some(Runner::Shell(line.clone()))),
        None => answer_sources::runner(arguments, project),
    }
}

/// Merges the findings, writes those that the configuration keeps to the findings file, and reports them.
fn publish(
    session: &Session,
    subject: &ReviewSubject,
    intake: &Intake,
    judgement: &Judgement,
    retry_advice: &str,
) -> Report {
    let mut synthesis = Synthesis::new(intake, &judgement.decisions, &subject.plan);
    let Screened { kept, ignored } = session.policy.screen(synthesis.published);
    synthesis.published = kept;
    let mut notices = [subject.notices.as_slice(), &intake.notices, &judgement.notices].concat();
    let mut written = None;
    let mut refusal = None;
    if let Some(file) = &subject.findings_file {
        let is_whole = intake.reviewers_failed() == 0;
        match file.write(&synthesis.entries(), &synthesis.open_questions, is_whole) {
            Ok(backup) => {
                written = Some(file);
                if let Some(backup) = backup {
                    let backup = session.project.relative(&backup);
                    notices.push(format!("the earlier findings are now in {backup}"));
                }
            }
            // The models have been paid for, so the report still gives what they found.
            Err(failure) => refusal = Some(failure),
        }
    }
    let summary = ReviewSummary {
        subject,
        intake,
        judge: judgement.status,
        synthesis: &synthesis,
        notices: &notices,
        written,
        retry_advice,
    };
    let kept = synthesis.published.iter().map(|it| it.finding.clone()).collect();
    let mut report = session.report(Screened { kept, ignored }, Threshold::Error);
    report.text = summary.page();
    report.could_not_finish = refusal.is_some();
    report.refusal = refusal;
    add_fields(&mut report, &summary);
    report
}

/// Gives the other formats what the summary tells in text.
fn add_fields(report: &mut Report, summary: &ReviewSummary) {
    let ReviewSummary { intake, synthesis, .. } = summary;
    for question in &synthesis.open_questions {
        report.notes.push(format!("Open question: {question}"));
    }
    let mut trimmed = Vec::new();
    for trim in &synthesis.trimmed {
        trimmed.push(json!({"title": trim.title, "priority": trim.priority, "reason": trim.reason.as_str()}));
    }
    let mut unplaced = Vec::new();
    for (reviewer, text) in intake.unplaced_texts() {
        report.notes.push(format!("{reviewer} also wrote:\n{text}"));
        unplaced.push(json!({"reviewer": reviewer.name(), "text": text}));
    }
    report.set("findings_file", summary.written.map(|file| file.name.as_str()));
    report.set("total", synthesis.total);
    report.set("groups", synthesis.groups);
    report.set("judge", summary.judge.as_str());
    report.set("reviewers_failed", intake.reviewers_failed());
    report.set("open_questions", synthesis.open_questions.as_slice());
    report.set("trimmed", trimmed);
    report.set("notices", summary.notices);
    report.set("reviews_with_no_plan", intake.unrecorded);
    report.set("unplaced", unplaced);
}
