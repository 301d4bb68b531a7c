//! `plan-doctor.toml`. No key in it can name a command to run.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use toml::Spanned;

use crate::disk::{Project, ReadError, Source};
use crate::report::{Failure, Location, Rule, Severity, Threshold};

pub const FILE_NAME: &str = "plan-doctor.toml";
pub const VERSION: u32 = 1;

/// Which `.planning/` workflow to assume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ProfileChoice {
    /// Detect it from the files
    #[default]
    Auto,
    /// Towline's own rules, to the letter (strict mode)
    Towline,
    /// Kata
    Kata,
    /// GSD
    Gsd,
}

/// The settings of `plan-doctor.toml`, checked and ready for use.
#[derive(Default)]
pub struct Config {
    pub profile: ProfileChoice,
    pub fail_on: Option<Threshold>,
    pub exclude: PathGlobs,
    pub levels: HashMap<&'static str, Level>,
    pub ignores: Vec<Ignore>,
    /// The `path` of each of `ignores`, in their order.
    pub ignored_paths: PathGlobs,
}

/// The level that `[rules]` gives a rule.
pub enum Level {
    Off,
    At(Severity),
}

/// One `[[ignore]]` block.
pub struct Ignore {
    pub rule: &'static Rule,
    /// The `path` as written.
    pub glob: Option<String>,
    pub location: Location,
    pub used: AtomicBool,
}

/// Globs, relative to the project's root. One that matches a directory covers all that is in it.
#[derive(Default)]
pub struct PathGlobs {
    /// One set for all, so that a thousand globs cost little more than one.
    globs: GlobSet,
    /// For each glob, this holds the index of the pattern that it came from.
    patterns: Vec<usize>,
}

impl PathGlobs {
    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// Returns the indexes of the patterns that cover `path`.
    pub fn covering(&self, path: &str) -> impl Iterator<Item = usize> {
        Path::new(path)
            .ancestors()
            .flat_map(|path| self.globs.matches(path))
            .map(|glob| self.patterns[glob])
    }
}

#[derive(Deserialize)]
struct ConfigHeader {
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredConfig {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    profile: ProfileChoice,
    fail_on: Option<Threshold>,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    #[serde(default)]
    rules: BTreeMap<Spanned<String>, toml::Value>,
    #[serde(default)]
    ignore: Vec<WrittenIgnore>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenIgnore {
    rule: Spanned<String>,
    path: Option<Spanned<String>>,
    reason: Spanned<String>,
}

/// What is wrong with the file, and where.
struct ConfigError(Range<usize>, String);

impl From<toml::de::Error> for ConfigError {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span().unwrap_or_default(), error.message().to_owned())
    }
}

impl Config {
    pub fn load(project: &Project, explicit: Option<&Path>, rules: &[&'static Rule]) -> Result<Self, Failure> {
        let path = explicit.map_or_else(|| project.root().join(FILE_NAME), |typed| project.resolve(typed));
        let name = project.relative(&path);
        let source = match Source::read(path) {
            Ok(source) => source,
            Err(ReadError::NotFound) if explicit.is_none() => return Ok(Self::default()),
            Err(cause) => {
                return Err(Failure::new("invalid_config", format!("cannot read {name}: {cause}")).with("path", name));
            }
        };
        Self::from_source(&source, project, rules)
    }

    pub fn from_source(source: &Source, project: &Project, rules: &[&'static Rule]) -> Result<Self, Failure> {
        let name = project.relative(source.path());
        Self::parse(source, rules).map_err(|ConfigError(span, message)| {
            let line = source.line_of(span.start);
            Failure::new("invalid_config", format!("{name}:{line}: {message}"))
                .with("path", name)
                .with("line", line)
        })
    }

    fn parse(source: &Source, rules: &[&'static Rule]) -> Result<Self, ConfigError> {
        // The version comes first, since a later one may have keys that this release would call unknown.
        let ConfigHeader { version } = toml::from_str(source.text())?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            let message =
                format!("this release reads version {VERSION} of the file, not {version}; upgrade plan-doctor");
            return Err(ConfigError(version.span(), message));
        }
        let written: StoredConfig = toml::from_str(source.text())?;
        let rule = |id: &Spanned<String>| {
            Rule::find(rules, id.get_ref()).map_err(|error| ConfigError(id.span(), error.to_string()))
        };
        let mut config = Self {
            profile: written.profile,
            fail_on: written.fail_on,
            exclude: globs(&written.exclude)?,
            ..Self::default()
        };
        for (id, value) in &written.rules {
            let level = parse_level(id, value)?;
            config.levels.insert(rule(id)?.id, level);
        }
        let mut ignored_paths = Vec::new();
        for ignore in &written.ignore {
            let every_path = Spanned::new(ignore.rule.span(), "**".to_owned());
            ignored_paths.push(ignore.path.clone().unwrap_or(every_path));
            if ignore.reason.get_ref().trim().is_empty() {
                return Err(ConfigError(ignore.reason.span(), "an ignore needs a reason".to_owned()));
            }
            config.ignores.push(Ignore {
                rule: rule(&ignore.rule)?,
                glob: ignore.path.clone().map(Spanned::into_inner),
                location: Location::span(source, ignore.rule.span()),
                used: AtomicBool::new(false),
            });
        }
        config.ignored_paths = globs(&ignored_paths)?;
        Ok(config)
    }
}

fn parse_level(id: &Spanned<String>, value: &toml::Value) -> Result<Level, ConfigError> {
    let written = match value.as_str() {
        Some("off") => return Ok(Level::Off),
        Some("info") => return Ok(Level::At(Severity::Info)),
        Some("warning") => return Ok(Level::At(Severity::Warning)),
        Some("error") => return Ok(Level::At(Severity::Error)),
        Some(word) => format!("`{word}`"),
        None => format!("this {}", value.type_str()),
    };
    let message = format!(r#"the level of `{id}` must be "off", "info", "warning" or "error", not {written}"#);
    Err(ConfigError(id.span(), message))
}

fn globs(patterns: &[Spanned<String>]) -> Result<PathGlobs, ConfigError> {
    let mut set = GlobSetBuilder::new();
    let mut indexes = Vec::new();
    for (index, pattern) in patterns.iter().enumerate() {
        let text = pattern.get_ref().replace('\\', "/");
        let text = match text.trim_start_matches("./").trim_matches('/') {
            "" | "." => "**",
            text => text,
        };
        // `dir/**` also means `dir` itself, which is where a finding about the directory points.
        for text in [Some(text), text.strip_suffix("/**")].into_iter().flatten() {
            let glob = GlobBuilder::new(text).literal_separator(true).build();
            set.add(glob.map_err(|error| ConfigError(pattern.span(), error.to_string()))?);
            indexes.push(index);
        }
    }
    let first = patterns.first().map(Spanned::span).unwrap_or_default();
    let globs = set.build().map_err(|error| ConfigError(first, error.to_string()))?;
    Ok(PathGlobs {
        globs,
        patterns: indexes,
    })
}
