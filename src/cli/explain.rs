//! `explain`: the rule registry, for people, for programs, and as the manual's rule reference.

use serde_json::{Value, json};

use crate::policy::schema;
use crate::render::width;
use crate::report::text::{PageLine, Tone};
use crate::report::{Failure, Report, Rule};
use crate::workflows::{self, Family, planning};

const TERMINAL_WIDTH: usize = 80;
const MANUAL_WIDTH: usize = 120;

/// Explain one rule, or list them all
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor explain               List every rule
  plan-doctor explain lane_drift    What it finds and why, with an example")]
pub struct ExplainArguments {
    /// A rule id, as a finding shows it in brackets, or the id of one of the checks of `health`
    rule: Option<String>,
    /// Print the whole rule reference as Markdown
    #[arg(long, conflicts_with = "rule")]
    markdown: bool,
    /// Print the JSON Schema of plan-doctor.toml, for editors
    #[arg(long, conflicts_with_all = ["rule", "markdown"])]
    schema: bool,
}

pub fn run(arguments: &ExplainArguments) -> Result<Report, Failure> {
    if arguments.schema {
        let schema = schema::config_schema(&workflows::rules());
        let mut report = Report::default();
        report.text.opening = format!("{schema:#}").lines().map(PageLine::plain).collect();
        report.set("schema", schema);
        return Ok(report);
    }
    let mut families = workflows::families();
    let rules_of_check = arguments.rule.as_deref().and_then(planning::rules_of_check);
    if let Some(id) = &arguments.rule {
        let wanted = match rules_of_check {
            Some(rules) => rules.to_vec(),
            None => vec![find_rule(id)?],
        };
        for family in &mut families {
            family.rules.retain(|rule| wanted.contains(rule));
        }
        families.retain(|family| !family.rules.is_empty());
    }
    let mut chosen = Vec::new();
    for family in &families {
        chosen.extend(family.rules.iter().map(|&rule| (family, rule)));
    }

    let mut report = Report::default();
    let rules: Value = chosen.iter().map(|(family, rule)| fields(family, rule)).collect();
    report.set("rules", rules);
    report.text.opening = match chosen.as_slice() {
        [(family, rule)] if rules_of_check.is_none() => page(family, rule),
        _ if arguments.markdown => reference(&families).lines().map(PageLine::plain).collect(),
        _ => index(&families),
    };
    Ok(report)
}

fn find_rule(id: &str) -> Result<&'static Rule, Failure> {
    Rule::find(&workflows::rules(), id).map_err(|unknown| Failure::new("unknown_rule", unknown.to_string()))
}

fn fields(family: &Family, rule: &Rule) -> Value {
    json!({
        "id": rule.id, "severity": rule.severity.as_str(), "family": family.name, "naming_keys": rule.naming_keys,
        "summary": rule.summary, "why": rule.why, "bad": rule.bad, "good": rule.good,
    })
}

fn index(families: &[Family]) -> Vec<PageLine> {
    let rules = families.iter().flat_map(|family| &family.rules);
    let width = rules.map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for family in families {
        lines.push(PageLine::new(Tone::Strong, &family.title));
        lines.extend(family.rules.iter().map(|rule| {
            PageLine::plain(format!("  {:width$}  ", rule.id))
                .then(Tone::Of(rule.severity), format!("{:7}", rule.severity))
                .then(Tone::Plain, format!("  {}", rule.summary))
        }));
        lines.push(PageLine::default());
    }
    lines.push(PageLine::plain("`plan-doctor explain RULE` says more about one."));
    lines
}

fn page(family: &Family, rule: &Rule) -> Vec<PageLine> {
    let indented = |line: &str| PageLine::plain(format!("  {line}").trim_end());
    let prose = |text| {
        wrapped(text, TERMINAL_WIDTH - 2)
            .iter()
            .map(|line| indented(line))
            .collect::<Vec<_>>()
    };
    let sections = [
        ("What it finds", prose(rule.summary)),
        ("Why it matters", prose(rule.why)),
        ("Bad", rule.bad.lines().map(indented).collect()),
        ("Good", rule.good.lines().map(indented).collect()),
    ];
    let title = PageLine::new(Tone::Of(rule.severity), format!("{}[{}]", rule.severity, rule.id));
    let mut lines = vec![title.then(Tone::Faint, format!("  {}", family.title))];
    for (heading, body) in sections {
        lines.extend([PageLine::default(), PageLine::new(Tone::Strong, heading)]);
        lines.extend(body);
    }
    lines
}

/// Writes the manual's rule reference, docs/rules.md.
fn reference(families: &[Family]) -> String {
    let mut blocks = vec![
        "# Rules".to_owned(),
        "`plan-doctor explain --markdown` generates this page from the rules' declarations in the source. The level shown\n\
         is the default; [the configuration](configuration.md) can change it. Naming keys tell a rule's findings in one\n\
         file apart, in a baseline and under `check --base`."
            .to_owned(),
    ];
    for family in families {
        blocks.push(format!("## {}", family.title));
        let mut table = "| Rule | Level | Finds |\n|---|---|---|".to_owned();
        for rule in &family.rules {
            let summary = rule.summary.replace('|', "\\|");
            table += &format!("\n| [`{0}`](#{0}) | {1} | {summary} |", rule.id, rule.severity);
        }
        blocks.push(table);
        for rule in &family.rules {
            blocks.push(format!("### {}", rule.id));
            let keys: Vec<String> = rule.naming_keys.iter().map(|key| format!("`{key}`")).collect();
            let mut prose = format!("{} {}", rule.summary, rule.why);
            if !keys.is_empty() {
                prose += &format!(" Naming keys: {}.", keys.join(", "));
            }
            blocks.push(wrapped(&prose, MANUAL_WIDTH).join("\n"));
            for (label, example) in [("Bad:", rule.bad), ("Good:", rule.good)] {
                blocks.push(format!("{label}\n\n````text\n{}\n````", example.trim_end()));
            }
        }
    }
    blocks.join("\n\n")
}

fn wrapped(text: &str, columns: usize) -> Vec<String> {
    width::wrapped(text, columns, columns)
        .into_iter()
        .map(|piece| text[piece].to_owned())
        .collect()
}
