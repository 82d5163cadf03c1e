//! The container that stored files share: a header, and then chunks that are each compressed and checksummed.

use crate::error::{Error, Result};
use std::io::Read;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The most that one chunk may unpack to.
const LARGEST: usize = 1 << 30;

/// The most content that is decoded within this much memory. A byte can stand for an empty list in a vector that has
/// just doubled. A limit of over half the address space is none.
pub(crate) fn largest_content(memory_limit: usize) -> usize {
    if memory_limit > usize::MAX / 2 { usize::MAX } else { memory_limit / 32 }
}

/// How a chunk is written. A reader cannot tell them apart.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Packing {
    Compressed,
    /// For content that would gain little for the time.
    Plain,
}

/// DEFLATE's stored blocks, which are plain copies.
fn stored_blocks(content: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(content.len() + content.len() / 1024 + 10);
    for (block, is_last) in content.chunks(u16::MAX.into()).map(|block| (block, false)).chain([(&[][..], true)]) {
        let length = block.len() as u16;
        out.push(is_last.into());
        out.extend(length.to_le_bytes().into_iter().chain((!length).to_le_bytes()));
        out.extend_from_slice(block);
    }
    out
}

/// A kind of file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub magic: &'static [u8; 8],
    pub version: u32,
    pub name: &'static str,
}

/// Each checksum is seeded with the one before, so a chunk is only accepted in its own place in its own file.
#[derive(Debug)]
pub(crate) struct ChunkWriter {
    chain: u64,
}

#[derive(Debug)]
pub(crate) struct ChunkReader<R> {
    format: Format,
    source: R,
    chain: u64,
    pub memory_limit: usize,
    /// That of the file.
    pub version: u32,
}

impl Format {
    pub fn start(&self, out: &mut Vec<u8>) -> ChunkWriter {
        let header = [&self.magic[..], &self.version.to_le_bytes()].concat();
        out.extend(&header);
        ChunkWriter { chain: xxh3_64(&header) }
    }

    pub fn open<R: Read>(&self, source: R, memory_limit: usize) -> Result<ChunkReader<R>> {
        let (mut reader, name) = (ChunkReader { format: *self, source, chain: 0, memory_limit, version: 0 }, self.name);
        let header = reader.take(12)?.filter(|header| header.starts_with(self.magic));
        let header = header.ok_or_else(|| Error::Damaged(format!("this is not an evenstep {name}.")))?;
        let version = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
        if version > self.version {
            return Err(Error::NewerFormat { file: name, version, known: self.version });
        }
        reader.chain = xxh3_64(&header);
        reader.version = version;
        Ok(reader)
    }

    pub fn damaged(&self, how: &str) -> Error {
        Error::Damaged(format!("the {} is damaged: {how}.", self.name))
    }
}

impl ChunkWriter {
    pub fn write(&mut self, kind: u8, packing: Packing, content: &[u8], out: &mut Vec<u8>) -> Result {
        if content.len() > LARGEST {
            return Err(Error::State("the state is over 1 GiB, which is the most that can be stored.".to_owned()));
        }
        let packed = match packing {
            Packing::Compressed => miniz_oxide::deflate::compress_to_vec(content, 1),
            Packing::Plain => stored_blocks(content),
        };
        let head = [&[kind][..], &(packed.len() as u32).to_le_bytes(), &(content.len() as u32).to_le_bytes()].concat();
        for part in [head, packed] {
            self.chain = xxh3_64_with_seed(&part, self.chain);
            out.extend_from_slice(&part);
            out.extend_from_slice(&self.chain.to_le_bytes());
        }
        Ok(())
    }
}

impl<R: Read> ChunkReader<R> {
    /// The next chunk's kind and content, or `None` if the file ends before it does.
    pub fn next(&mut self) -> Result<Option<(u8, Vec<u8>)>> {
        let Some(head) = self.checked(9)? else { return Ok(None) };
        let size = |at: usize| u32::from_le_bytes([head[at], head[at + 1], head[at + 2], head[at + 3]]) as usize;
        if size(5).max(size(1) / 2) > largest_content(self.memory_limit) {
            return Err(Error::over_limit(self.format.name, self.memory_limit));
        }
        let Some(packed) = self.checked(size(1))? else { return Ok(None) };
        let content = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, size(5).min(LARGEST));
        content.map(|content| Some((head[0], content))).map_err(|_| self.format.damaged("a chunk does not unpack"))
    }

    fn checked(&mut self, length: usize) -> Result<Option<Vec<u8>>> {
        let (Some(part), Some(sum)) = (self.take(length)?, self.take(8)?) else { return Ok(None) };
        self.chain = xxh3_64_with_seed(&part, self.chain);
        if sum == self.chain.to_le_bytes() {
            Ok(Some(part))
        } else {
            Err(self.format.damaged("a checksum does not match"))
        }
    }

    /// Memory grows with what is really there, whatever length is claimed.
    fn take(&mut self, length: usize) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let read = self.source.by_ref().take(length as u64).read_to_end(&mut bytes);
        read.map_err(|error| Error::io(format_args!("the {} could not be read", self.format.name), &error))?;
        Ok((bytes.len() == length).then_some(bytes))
    }
}
