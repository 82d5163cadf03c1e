//! Reading single fields of rapier's structs, which it shows only to serde.

use postcard::Error;
use serde::de::DeserializeOwned;
use serde::ser::{Impossible, Serialize, SerializeStruct, Serializer};
use xxhash_rust::xxh3::xxh3_64;

/// Adds to `bytes` those fields of a struct whose names `wanted` holds for. The others cost nothing.
pub(super) fn encode_fields(
    value: &impl Serialize,
    wanted: impl Fn(&str) -> bool,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    value.serialize(Picker { within: None, wanted: &wanted, bytes })
}

/// [`encode_fields`] for the struct that is the field `within` of this one.
pub(super) fn encode_inner_fields(
    value: &impl Serialize,
    within: &str,
    wanted: impl Fn(&str) -> bool,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    value.serialize(Picker { within: Some(within), wanted: &wanted, bytes })
}

/// One field of a struct. It is an error if there is none of that name.
pub(super) fn field<T: DeserializeOwned>(value: &impl Serialize, name: &str, space: &mut Vec<u8>) -> Result<T, Error> {
    space.clear();
    encode_fields(value, |found| found == name, space)?;
    postcard::from_bytes(space)
}

pub(super) fn encode(value: &(impl Serialize + ?Sized), bytes: &mut Vec<u8>) -> Result<(), Error> {
    *bytes = postcard::to_extend(value, std::mem::take(bytes))?;
    Ok(())
}

pub(super) fn digest(value: &impl Serialize) -> Result<u64, Error> {
    postcard::to_allocvec(value).map(|bytes| xxh3_64(&bytes))
}

struct Picker<'a, F> {
    within: Option<&'a str>,
    wanted: &'a F,
    bytes: &'a mut Vec<u8>,
}

impl<F: Fn(&str) -> bool> SerializeStruct for Picker<'_, F> {
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Error> {
        match self.within {
            Some(outer) if outer == name => {
                value.serialize(Picker { within: None, wanted: self.wanted, bytes: self.bytes })
            }
            None if (self.wanted)(name) => encode(value, self.bytes),
            _ => Ok(()),
        }
    }

    fn end(self) -> Result<(), Error> {
        Ok(())
    }
}

macro_rules! refuse {
    ($($method:ident $(<$value:ident>)? ($($argument:ty),*) -> $made:ty;)+) => {$(
        fn $method $(<$value: Serialize + ?Sized>)? (self, $(_: $argument),*) -> Result<$made, Error> {
            Err(Error::WontImplement)
        }
    )+};
}

type Never = Impossible<(), Error>;
type Name = &'static str;

impl<F: Fn(&str) -> bool> Serializer for Picker<'_, F> {
    type Ok = ();
    type Error = Error;
    type SerializeStruct = Self;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStructVariant = Never;

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self, Error> {
        Ok(self)
    }

    refuse! {
        serialize_bool(bool) -> ();
        serialize_i8(i8) -> ();
        serialize_i16(i16) -> ();
        serialize_i32(i32) -> ();
        serialize_i64(i64) -> ();
        serialize_u8(u8) -> ();
        serialize_u16(u16) -> ();
        serialize_u32(u32) -> ();
        serialize_u64(u64) -> ();
        serialize_f32(f32) -> ();
        serialize_f64(f64) -> ();
        serialize_char(char) -> ();
        serialize_str(&str) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_none() -> ();
        serialize_some<T>(&T) -> ();
        serialize_unit() -> ();
        serialize_unit_struct(Name) -> ();
        serialize_unit_variant(Name, u32, Name) -> ();
        serialize_newtype_struct<T>(Name, &T) -> ();
        serialize_newtype_variant<T>(Name, u32, Name, &T) -> ();
        serialize_seq(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(Name, usize) -> Never;
        serialize_tuple_variant(Name, u32, Name, usize) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_struct_variant(Name, u32, Name, usize) -> Never;
    }
}
