//! What makes a value state: it can be copied, saved, hashed and compared field by field, all from one serde derive.

mod bulk;
mod chunks;
mod digests;
mod tape;
mod walk;
mod writer;

pub(crate) use crate::comparison::{Difference, StateHash};
pub(crate) use bulk::Bulk;
pub(crate) use chunks::{ChunkReader, ChunkWriter, Format, Packing, largest_content};
pub(crate) use digests::{Digests, Section, Title};
pub(crate) use tape::{Key, Tape, Value};
pub use writer::StateWriter;

use serde::{Serialize, de::DeserializeOwned};

/// A value that a simulation can hold. Deriving `Clone`, `Serialize` and `Deserialize` gives it.
///
/// It must serialise in an order that depends on its value alone, so use `BTreeMap` where you would use `HashMap`.
/// As bytes it is CBOR, which has no `Some(None)` or `Some(())`. Saving those is refused, so use an enum for them.
pub trait State: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// Implements `Clone` with a `clone_from` that keeps each field's buffers, which the derive does not.
/// The compiler checks that no field is left out.
macro_rules! clone_in_place {
    ($name:ident $(<$parameter:ident>)? { $($field:ident),+ $(,)? }) => {
        impl $(<$parameter: Clone>)? Clone for $name $(<$parameter>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}
pub(crate) use clone_in_place;

pub(crate) fn encode(value: &impl Serialize) -> crate::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    encode_onto(value, &mut bytes).map(|()| bytes)
}

pub(crate) fn encode_onto(value: &impl Serialize, bytes: &mut Vec<u8>) -> crate::Result {
    ciborium::into_writer(value, bytes)
        .map_err(|error| crate::Error::State(format!("state could not be saved: {error}")))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8], what: &str) -> crate::Result<T> {
    use ciborium::de::Error;
    ciborium::from_reader(bytes).map_err(|error| {
        let cause = match error {
            Error::Semantic(_, cause) => cause,
            Error::Io(_) => "it ends early".to_owned(),
            Error::Syntax(_) | Error::RecursionLimitExceeded => "it is malformed".to_owned(),
        };
        crate::Error::Damaged(format!("the saved {what} could not be read: {cause}"))
    })
}

pub(crate) fn unfaithful(name: &str, cause: &dyn std::fmt::Display) -> crate::Error {
    crate::Error::State(format!("\"{name}\" was not saved, since it would not load as itself: {cause}"))
}

/// Refuses a value whose fields are not those of `loaded`. Their order is ignored, as that of a `HashMap` must be.
pub(crate) fn require_same(name: &str, value: &impl Serialize, loaded: &impl Serialize) -> crate::Result {
    if StateWriter::unordered_digest(value)? == StateWriter::unordered_digest(loaded)? {
        return Ok(());
    }
    Err(unfaithful(name, &"its bytes read back as another value. Use an enum for `Some(None)` and `Some(())`."))
}
