use std::fmt;

/// What is wrong with a file. It prints as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct FileError {
    /// The file, as it was named.
    pub file: String,
    /// The line, counted from 1, if the fault has one.
    pub line: Option<usize>,
    /// The fault, and what would be right.
    pub cause: String,
}

impl FileError {
    pub(crate) fn new(file: &str, line: impl Into<Option<usize>>, cause: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), line: line.into(), cause: cause.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.file, self.cause),
            None => write!(out, "{}: {}", self.file, self.cause),
        }
    }
}

/// A user's text, quoted and cut to a length that fits a message.
pub(crate) fn excerpt(text: &str) -> String {
    let short: String = text.chars().take(80).collect();
    format!("{short:?}{}", if short.len() < text.len() { "…" } else { "" })
}

/// Up to ten of `names`, for a message.
pub(crate) fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut shown: Vec<_> = names.into_iter().take(11).map(|name| excerpt(name.as_ref())).collect();
    shown.iter_mut().skip(10).for_each(|more| *more = "…".to_owned());
    shown.join(", ")
}
