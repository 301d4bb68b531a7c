//! Finds paths in freehand text, and tells which of them could be a source file of this repository.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::words::{before, is_unspaced, letters, strip_prefix};

/// Documents, data and configuration are often generated, or kept elsewhere.
const SOURCE_EXTENSIONS: &[&str] = &[
    "ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "py", "rs", "go", "java", "kt", "swift", "rb", "php", "cs",
    "c", "cc", "cpp", "h", "hpp", "vue", "svelte", "astro", "dart", "ex", "exs", "scala", "sh", "ps1", "gd", "lua",
    "zig", "bats",
];
const PLACEHOLDERS: &[&str] = &["XX", "YYYY", "NNN", "timestamp"];

/// This matches parts joined by `/`. Routers of web frameworks add the forms `(auth)`, `[id]` and `[[...slug]]`.
static SLASHED: LazyLock<Regex> = LazyLock::new(|| {
    let part = r"(?:\([\w.-]+\))?(?:[\w.@+$-]|\[\[?[\w.-]+\]\]?)*";
    Regex::new(&format!("(?-u){part}(?:/{part})+")).expect("the pattern is valid")
});

/// Returns the relative paths in a text. URLs, globs, absolute paths and pairs of words such as `read/write` are none.
pub fn find_all(text: &str) -> impl Iterator<Item = &str> {
    SLASHED.find_iter(text).filter_map(|found| {
        let text_before = &text[..found.start()];
        let path = found.as_str().trim_end_matches(['.', '-']);
        if path.starts_with('/') || text_before.ends_with(continues_token) {
            return None;
        }
        let is_pattern = text[found.end()..].starts_with(['*', '{', '<']);
        let is_directory = (path.ends_with('/') || text_before.ends_with('`')) && !is_pattern;
        (is_directory || file_name(path).contains('.')).then_some(path)
    })
}

/// Returns the path that an entry of a list starts with.
pub fn leading(entry: &str) -> Option<&str> {
    let is_markup = |c: char| c.is_whitespace() || "\"'`*[{".contains(c);
    let unmarked = entry.trim_start_matches(is_markup);
    let after_key = strip_prefix(unmarked, "path:").or(strip_prefix(unmarked, "file:"));
    let value = after_key.unwrap_or(unmarked);
    let path = find_all(value).next()?;
    before(value, path).chars().all(is_markup).then_some(path)
}

/// Returns whether the path is that of one real source file, and no alias, pattern or placeholder.
pub fn can_be_claimed(path: &str) -> bool {
    let mut directories = path.rsplit('/').skip(1);
    is_source(path)
        && !path.starts_with(['@', '$'])
        && !PLACEHOLDERS.iter().any(|placeholder| path.contains(placeholder))
        && !path.replace("[...", "").contains("...")
        && !directories.any(|directory| matches!(directory, "" | "..") || is_source(directory))
}

pub fn is_source(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

pub fn without_dot_slash(path: &str) -> &str {
    path.trim_start_matches("./")
}

pub fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem,
        _ => path,
    }
}

/// Returns what `PriceList.vue` and `price-list.ts` share, and `store.go` and `store_test.go` do not.
pub fn name_key(path: &str) -> String {
    letters(file_name(without_extension(path)))
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Returns whether a path that follows this character is only the end of something longer.
fn continues_token(c: char) -> bool {
    matches!(c, '\\' | '}' | '>' | '~' | '%') || (c.is_alphanumeric() && !is_unspaced(c))
}
