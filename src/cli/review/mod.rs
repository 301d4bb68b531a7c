//! `plan-doctor review`

mod arguments;
mod progress;

use std::path::PathBuf;

use anyhow::Context as _;
use serde_json::{Value, json};

use super::session::Session;
use crate::policy::Screened;
use crate::report::text::Line;
use crate::report::{Failure, Report, Threshold};
use crate::workflows::flywheel::Summary;
use crate::workflows::flywheel::{
    Agent, Answer, Context, Dispatcher, FindingsFile, Intake, Judgement, Prompts, Reviewer, Runner, SavedReviews,
    Saver, Subject, Synthesis,
};
pub use arguments::Arguments;
use progress::Spinners;

/// Where the reviewers' answers come from.
enum Panel {
    Saved(PathBuf),
    Live(Runner),
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let subject = Subject::load(&session.project, arguments.plan.as_deref())?;
    if let Some(reviewer) = arguments.print_prompt {
        return Ok(prompt_report(reviewer, prompts(arguments, session, &subject).of(reviewer)));
    }
    let (panel, judge) = (panel(arguments, session)?, judge(arguments)?);
    // Before any model is paid for, so that a bad directory costs nothing.
    let create = |directory| Saver::create(directory).with_context(|| format!("cannot create {}", directory.display()));
    let saver = arguments.save_reviews.as_deref().map(create).transpose()?;
    let save = |reviewer, answer: &Answer| {
        if let Some(saver) = &saver {
            saver.save(reviewer, answer);
        }
    };

    let spinners = Spinners::default();
    let dispatcher = Dispatcher { directory: session.project.root(), timeout: arguments.timeout, progress: &spinners };
    let answers: Vec<Answer> = match &panel {
        Panel::Saved(directory) => {
            let answers = SavedReviews(directory).load();
            for (reviewer, answer) in Reviewer::ALL.into_iter().zip(&answers) {
                save(reviewer, answer);
            }
            answers
        }
        Panel::Live(runner) => dispatcher.ask_reviewers(runner, &prompts(arguments, session, &subject), &save)?,
    };
    let mut intake = Intake::of(answers, &subject.plan.places);
    intake.notices.extend(saver.into_iter().flat_map(Saver::into_notices));
    let judgement = Judgement::seek(judge.as_ref(), &dispatcher, &subject.plan, &intake.concerns)?;
    publish(session, &subject, &intake, &judgement)
}

fn prompts<'a>(arguments: &Arguments, session: &Session, subject: &'a Subject) -> Prompts<'a> {
    Prompts::new(&subject.plan, &Context::find(&session.project), arguments.agent.is_none_or(Agent::has_file_tools))
}

fn prompt_report(reviewer: Reviewer, prompt: String) -> Report {
    let mut report = Report::default();
    report.text.opening = prompt.lines().map(Line::plain).collect();
    report.set("reviewer", reviewer.name());
    report.set("prompt", prompt);
    report
}

fn panel(arguments: &Arguments, session: &Session) -> Result<Panel, Failure> {
    let no_reviewer = |message: String| Failure::new("no_reviewer", message);
    match &arguments.from {
        Some(directory) if directory.is_dir() => Ok(Panel::Saved(session.project.resolve(directory))),
        Some(directory) => Err(no_reviewer(format!("--from names {}, which is not a directory", directory.display()))),
        None => reviewer_runner(arguments)?.map(Panel::Live).ok_or_else(|| {
            no_reviewer("say who reviews the plan: --agent NAME, --reviewer-cmd CMD or --from DIR".to_owned())
        }),
    }
}

fn reviewer_runner(arguments: &Arguments) -> Result<Option<Runner>, Failure> {
    match arguments.agent {
        Some(agent) => Runner::preset(agent, arguments.model.as_deref()).map(Some),
        None => Ok(arguments.reviewer_cmd.clone().map(Runner::Shell)),
    }
}

fn judge(arguments: &Arguments) -> Result<Option<Runner>, Failure> {
    match &arguments.judge_cmd {
        _ if arguments.no_judge => Ok(None),
        Some(line) => Ok(Some(Runner::Shell(line.clone()))),
        None => reviewer_runner(arguments),
    }
}

fn publish(session: &Session, subject: &Subject, intake: &Intake, judgement: &Judgement) -> Result<Report, Failure> {
    let Synthesis { published, groups, open_questions, trimmed } =
        Synthesis::of(intake, &judgement.decisions, &subject.plan);
    let Screened { kept: published, ignored } = session.policy.screen(published);
    let mut notices = [intake.notices.as_slice(), &judgement.notices].concat();
    let findings_file = subject.destination.as_ref().map(|destination| session.project.relative(&destination.path));
    if let Some((destination, name)) = subject.destination.as_ref().zip(findings_file.as_ref()) {
        let file = FindingsFile::new(published.iter().map(|each| &each.entry), &open_questions);
        let backup = file.write(destination).with_context(|| format!("cannot write {name}"))?;
        notices.extend(
            backup.map(|backup| format!("the earlier findings are now in {}", session.project.relative(&backup))),
        );
    }

    let summary = Summary {
        name: &subject.name,
        intake,
        judge: judgement.status,
        published: &published,
        groups,
        open_questions: &open_questions,
        trimmed: &trimmed,
        notices: &notices,
        findings_file: findings_file.as_deref(),
    };
    let text = summary.page();
    let kept = published.into_iter().map(|each| each.finding).collect();
    let mut report = Report { text, ..session.report(Screened { kept, ignored }, Threshold::Error) };
    let trimmed = trimmed
        .iter()
        .map(|trim| json!({"title": trim.title, "priority": trim.priority, "reason": trim.reason.as_str()}));
    report.set("findings_file", findings_file);
    report.set("total", intake.concerns.len());
    report.set("groups", groups);
    report.set("judge", judgement.status.as_str());
    report.set("reviewers_failed", intake.faults.iter().filter(|fault| fault.is_failure()).count());
    report.set("open_questions", open_questions);
    report.set("trimmed", trimmed.collect::<Value>());
    report.set("notices", notices);
    Ok(report)
}
