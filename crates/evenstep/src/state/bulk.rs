//! Large constant data inside state.

use super::StateWriter;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeTupleStruct};
use std::sync::Arc;

/// The name by which the walk knows a [`Bulk`].
pub(super) const NAME: &str = "evenstep::Bulk";

/// Large data that never changes. It is saved whole, shared between snapshots, and hashed only once.
#[derive(Debug)]
pub(crate) struct Bulk<T> {
    digest: u64,
    data: Arc<T>,
}

impl<T> Clone for Bulk<T> {
    fn clone(&self) -> Self {
        Self { digest: self.digest, data: Arc::clone(&self.data) }
    }
}

impl<T: Serialize> Bulk<T> {
    pub fn new(data: T) -> crate::Result<Self> {
        let mut writer = StateWriter::hashing();
        writer.add("data", &data);
        Ok(Self { digest: writer.finish()?.to_bits(), data: Arc::new(data) })
    }
}

impl<T> std::ops::Deref for Bulk<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T: Serialize> Serialize for Bulk<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_tuple_struct(NAME, 2)?;
        fields.serialize_field(&self.digest)?;
        fields.serialize_field(&*self.data)?;
        fields.end()
    }
}

impl<'de, T: Serialize + Deserialize<'de>> Deserialize<'de> for Bulk<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (_digest, data) = <(u64, T)>::deserialize(deserializer)?;
        Self::new(data).map_err(serde::de::Error::custom)
    }
}
