//! Tells a fence round an answer, whose lines are prose, from a fence inside a finding, whose lines are text.

#[derive(Clone, Copy)]
struct Fence<'a> {
    mark: &'a str,
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let first = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let (mark, language) = line.split_at(line.len() - line.trim_start_matches(first).len());
        (mark.len() >= 3 && !language.contains(first)).then(|| Self {
            mark,
            language: language.trim(),
        })
    }

    fn closes(self, opener: Self) -> bool {
        self.language.is_empty() && self.mark.starts_with(opener.mark)
    }

    fn may_hold_prose(self) -> bool {
        let languages = ["", "markdown", "md", "text", "txt", "plain", "plaintext", "yaml"];
        languages
            .iter()
            .any(|language| self.language.eq_ignore_ascii_case(language))
    }
}

pub enum Role {
    Prose,
    /// A fence round findings.
    Wrapper,
    Code,
}

pub struct Fences<'a> {
    wrapper: Option<Fence<'a>>,
    inner: Option<Fence<'a>>,
    /// A fence that nothing can close must not swallow the findings after it.
    closers_left: usize,
    has_unfenced_label: bool,
}

impl<'a> Fences<'a> {
    pub fn new(text: &str) -> Self {
        let closers_left = text
            .lines()
            .filter_map(Fence::of)
            .filter(|fence| fence.language.is_empty())
            .count();
        Self {
            wrapper: None,
            inner: None,
            closers_left,
            has_unfenced_label: false,
        }
    }

    pub fn role(&mut self, line: &'a str, next: &str, in_field: bool) -> Role {
        let Some(fence) = Fence::of(line) else {
            return if self.inner.is_some() { Role::Code } else { Role::Prose };
        };
        self.closers_left -= usize::from(fence.language.is_empty());
        if let Some(opener) = self.inner {
            self.inner = (!fence.closes(opener)).then_some(opener);
            return Role::Code;
        }
        let code_follows = in_field && self.closers_left > 0 && !next.trim().is_empty() && Fence::of(next).is_none();
        match self.wrapper {
            Some(opener) if fence.closes(opener) && !code_follows => self.wrapper = None,
            None if !in_field && !self.has_unfenced_label && fence.may_hold_prose() => self.wrapper = Some(fence),
            _ if self.closers_left == 0 => return Role::Code,
            _ => {
                self.inner = Some(fence);
                return Role::Code;
            }
        }
        Role::Wrapper
    }

    /// A fence may open on the label's own line.
    pub fn saw_label(&mut self, value: &'a str) {
        self.has_unfenced_label |= self.wrapper.is_none();
        self.inner = Fence::of(value).filter(|_| self.closers_left > 0);
    }
}
