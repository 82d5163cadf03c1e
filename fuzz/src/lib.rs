//! What the fuzz targets share. A target's input is a file's content without its packing, which it seals again, so
//! that a mutation gets past the checksums.

use evenstep::Simulation;
use evenstep_scenario::{Controls, Scenario};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const MEMORY_LIMIT: usize = 64 << 20;

/// Stands between two chunks of an input, each of which starts with its kind.
const DIVIDER: &[u8] = b"<chunk>";

/// A game with every rig and mover, and no physics.
pub fn every_rig() -> Simulation<Controls> {
    let text = include_str!("../../crates/evenstep-scenario/examples/every-rig.toml");
    Scenario::from_text("every-rig.toml", text, "").unwrap().build().unwrap().0
}

/// The file that has this `header` and the chunks of `input`.
pub fn sealed(header: &[u8], mut input: &[u8]) -> Vec<u8> {
    let (mut file, mut chain) = (header.to_vec(), xxh3_64(header));
    while let Some((&kind, rest)) = input.split_first() {
        let end = rest.windows(DIVIDER.len()).position(|window| window == DIVIDER).unwrap_or(rest.len());
        let packed = miniz_oxide::deflate::compress_to_vec(&rest[..end], 0);
        let head = [&[kind][..], &(packed.len() as u32).to_le_bytes(), &(end as u32).to_le_bytes()].concat();
        for part in [head, packed] {
            chain = xxh3_64_with_seed(&part, chain);
            file.extend(part.into_iter().chain(chain.to_le_bytes()));
        }
        input = rest.get(end + DIVIDER.len()..).unwrap_or_default();
    }
    file
}

/// The inverse of [`sealed`], for a sound file.
pub fn unsealed(file: &[u8]) -> Vec<u8> {
    let (mut chunks, mut rest) = (Vec::new(), &file[12..]);
    while let Some(&kind) = rest.first() {
        let length = u32::from_le_bytes(rest[1..5].try_into().unwrap()) as usize;
        chunks.push([vec![kind], miniz_oxide::inflate::decompress_to_vec(&rest[17..17 + length]).unwrap()].concat());
        rest = &rest[25 + length..];
    }
    chunks.join(DIVIDER)
}

/// Puts sound inputs in a target's corpus, which the fuzzer reads after this.
pub fn seed(target: &str, inputs: impl IntoIterator<Item = Vec<u8>>) {
    let corpus = format!("{}/corpus/{target}", env!("CARGO_MANIFEST_DIR"));
    std::fs::create_dir_all(&corpus).unwrap();
    for (number, input) in inputs.into_iter().enumerate() {
        std::fs::write(format!("{corpus}/seed-{number}"), input).unwrap();
    }
}
