//! Readers of Markdown, YAML and JSON that every workflow shares. They know no one workflow's words.

pub mod conflict;
pub mod frontmatter;
pub mod item;
pub mod json;
pub mod labels;
pub mod link;
pub mod markdown;
pub mod remark;
pub mod table;
pub mod unfinished;
pub mod vocabulary;
pub mod waiver;
pub mod words;
