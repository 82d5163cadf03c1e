use crate::FileError;
use std::io::Read;
use std::path::Path;

/// A file's text, in one encoding and with one kind of line ending.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub name: String,
    pub content: String,
}

impl Text {
    pub fn read(path: &Path, most_mebibytes: u64) -> Result<Self, FileError> {
        let (name, most, mut bytes) = (path.display().to_string(), most_mebibytes << 20, Vec::new());
        let failed = |error: std::io::Error| FileError::new(&name, None, format!("it cannot be read: {error}."));
        let file = std::fs::File::open(path).map_err(failed)?;
        // A pipe has no length, so the read is bounded too.
        if file.metadata().map_err(failed)?.len() > most
            || file.take(most + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > most
        {
            return Err(FileError::new(&name, None, format!("it is over the limit of {most_mebibytes} MiB.")));
        }
        Self::decode(&name, &bytes)
    }

    /// UTF-8, UTF-16 with a byte order mark, or else Latin-1.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, FileError> {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
        };
        let content = match bytes {
            [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
            _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
        };
        if content.contains('\0') {
            return Err(FileError::new(name, None, "it is not text. Save it as plain text, in UTF-8."));
        }
        let content =
            content.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { name: name.to_owned(), content })
    }

    pub fn error(&self, line: impl Into<Option<usize>>, cause: impl std::fmt::Display) -> FileError {
        FileError::new(&self.name, line, cause)
    }

    /// The number of the line that has this byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.content.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
    }
}
