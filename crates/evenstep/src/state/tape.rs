//! State as a flat run of named fields, which can be compared without the types that made it.

use crate::comparison::Difference;
use std::collections::BTreeSet;
use std::fmt::Write;

/// The numbers are part of the recording format.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(super) enum Token {
    Subject = 0,
    Enter = 1,
    Item = 2,
    Leave = 3,
    Float = 4,
    Signed = 5,
    Unsigned = 6,
    Digest = 7,
    /// Only in recordings of version 1.
    Hidden = 8,
    Text = 9,
    True = 10,
    False = 11,
    None = 12,
    Some = 13,
    Unit = 14,
    Skipped = 15,
}

impl Token {
    fn from_byte(byte: u8) -> Option<Self> {
        use Token as T;
        const ALL: [Token; 16] = [
            T::Subject,
            T::Enter,
            T::Item,
            T::Leave,
            T::Float,
            T::Signed,
            T::Unsigned,
            T::Digest,
            T::Hidden,
            T::Text,
            T::True,
            T::False,
            T::None,
            T::Some,
            T::Unit,
            T::Skipped,
        ];
        ALL.get(usize::from(byte)).copied()
    }
}

/// The shape seldom changes from step to step, so it is kept apart from the values.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tape {
    pub shape: Vec<u8>,
    pub values: Vec<u8>,
}

/// Which field a value is of.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Key<'a> {
    /// The bits of the node's id, or 0 for a field that is no node's.
    pub id: u64,
    pub name: &'a str,
    pub path: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Float(f64),
    Signed(i64),
    Unsigned(u64),
    Digest(u64),
    Text(&'a str),
    /// One whose presence is its whole value, by the word for it.
    Mark(&'static str),
}

impl std::fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Float(number) => write!(out, "{number:?}"),
            Self::Signed(number) => write!(out, "{number}"),
            Self::Unsigned(number) => write!(out, "{number}"),
            Self::Digest(hash) => write!(out, "bytes with hash {hash:016x}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Mark(word) => out.write_str(word),
        }
    }
}

/// Reads a tape's fields in order. It stops at anything malformed.
struct Fields<'a> {
    shape: &'a [u8],
    values: &'a [u8],
    key: Key<'a>,
    /// For each open level, the length of the path outside it and the number of its next item.
    levels: Vec<(usize, u64)>,
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let (number, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*number))
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a str> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *bytes = rest;
    str::from_utf8(text).ok()
}

impl<'a> Fields<'a> {
    fn enter(&mut self, name: Option<&str>) -> Option<()> {
        const DEEPEST: usize = 1024;
        let (path, outside) = (&mut self.key.path, self.levels.last_mut());
        let start = path.len();
        match (name, outside) {
            (Some(name), _) if start == 0 => path.push_str(name),
            (Some(name), _) => path.extend([".", name]),
            (None, outside) => {
                let next = &mut outside?.1;
                write!(path, "[{next}]").ok()?;
                *next += 1;
            }
        }
        self.levels.push((start, 0));
        (self.levels.len() < DEEPEST).then_some(())
    }

    fn mark(&mut self, word: &'static str) -> Option<Value<'a>> {
        self.values.split_off_first().map(|_| Value::Mark(word))
    }

    /// The next value. `key` then says whose it is.
    fn next_value(&mut self) -> Option<Value<'a>> {
        loop {
            match Token::from_byte(*self.shape.split_off_first()?)? {
                Token::Subject => {
                    self.key.id = take_number(&mut self.values)?;
                    self.key.name = take_text(&mut self.shape)?;
                }
                Token::Enter => {
                    let name = take_text(&mut self.shape)?;
                    self.enter(Some(name))?;
                }
                Token::Item => self.enter(None)?,
                Token::Leave => self.key.path.truncate(self.levels.pop()?.0),
                Token::Hidden => _ = take_number(&mut self.values)?,
                Token::Some | Token::Skipped => _ = self.values.split_off_first()?,
                Token::Float => return Some(Value::Float(f64::from_bits(take_number(&mut self.values)?))),
                Token::Signed => return Some(Value::Signed(take_number(&mut self.values)? as i64)),
                Token::Unsigned => return take_number(&mut self.values).map(Value::Unsigned),
                Token::Digest => return take_number(&mut self.values).map(Value::Digest),
                Token::Text => return take_text(&mut self.values).map(Value::Text),
                Token::True => return self.mark("true"),
                Token::False => return self.mark("false"),
                Token::None => return self.mark("none"),
                Token::Unit => return self.mark("present"),
            }
        }
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = (Key<'a>, String);

    fn next(&mut self) -> Option<Self::Item> {
        let value = self.next_value()?;
        Some((self.key.clone(), value.to_string()))
    }
}

impl Tape {
    /// Adds another's fields after its own.
    pub fn append(&mut self, other: &Self) {
        self.shape.extend_from_slice(&other.shape);
        self.values.extend_from_slice(&other.values);
    }

    #[inline(always)]
    pub(super) fn push_enter(&mut self, name: &str) {
        let [a, b, c, d] = (name.len() as u32).to_le_bytes();
        // The axes of vectors are most of the names.
        if let &[letter] = name.as_bytes() {
            return self.shape.extend_from_slice(&[Token::Enter as u8, a, b, c, d, letter]);
        }
        self.shape.extend_from_slice(&[Token::Enter as u8, a, b, c, d]);
        self.shape.extend_from_slice(name.as_bytes());
    }

    #[inline]
    pub(super) fn push_text(bytes: &mut Vec<u8>, text: &str) {
        bytes.extend_from_slice(&(text.len() as u32).to_le_bytes());
        bytes.extend_from_slice(text.as_bytes());
    }

    fn fields(&self) -> Fields<'_> {
        let key = Key { id: 0, name: "", path: String::new() };
        Fields { shape: &self.shape, values: &self.values, key, levels: Vec::new() }
    }

    /// Visits each field in order.
    pub fn visit<'a>(&'a self, mut visit: impl FnMut(&Key<'a>, Value<'a>)) {
        let mut fields = self.fields();
        while let Some(value) = fields.next_value() {
            visit(&fields.key, value);
        }
    }

    /// The first word of each path: which kinds of state the tape holds.
    pub fn kinds(&self) -> BTreeSet<String> {
        self.fields().filter_map(|(key, _)| key.path.split(['.', '[']).next().map(str::to_owned)).collect()
    }

    /// The first field in which the tapes differ.
    pub fn difference(&self, other: &Self, step: u64) -> Difference {
        let absent = || "absent".to_owned();
        let (mut ours, mut theirs) = (self.fields(), other.fields());
        let (key, values) = loop {
            match (ours.next(), theirs.next()) {
                (None, None) => return Difference::unnamed(step),
                (Some(a), Some(b)) if a == b => {}
                (Some((key, a)), Some((same, b))) if key == same => break (key, [a, b]),
                // Our field comes later in theirs, so theirs is the extra one.
                (Some((key, _)), Some((extra, b))) if theirs.any(|(later, _)| later == key) => {
                    break (extra, [absent(), b]);
                }
                (Some((key, a)), _) => break (key, [a, absent()]),
                (None, Some((key, b))) => break (key, [absent(), b]),
            }
        };
        let label = match key.name {
            "" => format!("#{}v{}", key.id as u32, key.id >> 32),
            name => name.to_owned(),
        };
        Difference { step, node: (key.id != 0).then_some(label), field: Some(key.path), values: Some(values) }
    }
}
