//! A serde serializer that walks any value's fields into a [`StateWriter`].

use super::{StateWriter, bulk, tape::Token};
use serde::{Serialize, ser};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Refusal(String);

impl ser::Error for Refusal {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

pub(super) type Walked<T = ()> = Result<T, Refusal>;

pub(super) struct Walk<'a>(pub &'a mut StateWriter);

/// The parts of a compound value.
pub(super) struct Parts<'a> {
    writer: &'a mut StateWriter,
    naming: Naming,
    count: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// A fixed number of parts.
    Fixed,
    /// Any number, so the count is state too.
    Counted,
    /// `x`, `y`, `z`, `w`.
    Axes,
    /// The first part is a digest that stands for the rest.
    Digest,
}

impl<'a> Walk<'a> {
    #[inline]
    fn parts(self, naming: Naming) -> Walked<Parts<'a>> {
        Ok(Parts { writer: self.0, naming, count: 0 })
    }
}

impl Parts<'_> {
    #[inline(always)]
    fn item(&mut self, value: &(impl Serialize + ?Sized)) -> Walked {
        let index = self.count;
        self.count += 1;
        match self.naming {
            Naming::Axes => self.writer.nested(["x", "y", "z", "w"][index as usize % 4], value),
            Naming::Digest if index == 0 => self.writer.nested("digest", value),
            Naming::Digest => Ok(()),
            Naming::Fixed | Naming::Counted => {
                self.writer.token(Token::Item);
                value.serialize(Walk(self.writer))?;
                self.writer.token(Token::Leave);
                Ok(())
            }
        }
    }

    #[inline]
    fn finish(self) -> Walked {
        if self.naming == Naming::Counted { self.writer.nested("len", &self.count) } else { Ok(()) }
    }
}

macro_rules! numbers {
    ($($method:ident($kind:ty) => $token:ident $wide:ty;)+) => {$(
        #[inline]
        fn $method(self, value: $kind) -> Walked {
            self.0.number(Token::$token, <$wide>::from(value) as u64);
            Ok(())
        }
    )+};
}

impl<'a> ser::Serializer for Walk<'a> {
    type Ok = ();
    type Error = Refusal;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    numbers! {
        serialize_i8(i8) => Signed i64;
        serialize_i16(i16) => Signed i64;
        serialize_i32(i32) => Signed i64;
        serialize_i64(i64) => Signed i64;
        serialize_u8(u8) => Unsigned u64;
        serialize_u16(u16) => Unsigned u64;
        serialize_u32(u32) => Unsigned u64;
        serialize_u64(u64) => Unsigned u64;
        serialize_char(char) => Unsigned u64;
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Walked {
        self.0.mark(if value { Token::True } else { Token::False });
        Ok(())
    }

    fn serialize_i128(self, value: i128) -> Walked {
        self.serialize_u128(value as u128)
    }

    fn serialize_u128(self, value: u128) -> Walked {
        [(value >> 64) as u64, value as u64].serialize(self)
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Walked {
        self.serialize_f64(value.into())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Walked {
        // Processors differ in the bits of the NaN that they make.
        const ONE_NAN: u64 = 0x7ff8_0000_0000_0000;
        self.0.number(Token::Float, if value.is_nan() { ONE_NAN } else { value.to_bits() });
        Ok(())
    }

    fn serialize_str(self, value: &str) -> Walked {
        self.0.text(value);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Walked {
        self.0.number(Token::Digest, xxhash_rust::xxh3::xxh3_64(value));
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Walked {
        self.0.mark(Token::None);
        Ok(())
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        self.0.mark(Token::Some);
        value.serialize(self)
    }

    fn serialize_unit(self) -> Walked {
        self.0.mark(Token::Unit);
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Walked {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Walked {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Walked {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Walked {
        self.0.text(variant);
        self.0.nested(variant, value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Walked<Parts<'a>> {
        // With its start marked, a list of lists hashes differently however its items are grouped.
        self.0.mark(Token::Some);
        self.parts(Naming::Counted)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Walked<Parts<'a>> {
        self.parts(Naming::Fixed)
    }

    #[inline]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Walked<Parts<'a>> {
        self.parts(match name {
            "DVec2" | "DVec3" | "DVec4" | "DQuat" | "Vec2" | "Vec3" | "Vec3A" | "Vec4" | "Quat" => Naming::Axes,
            bulk::NAME => Naming::Digest,
            _ => Naming::Fixed,
        })
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Walked<Parts<'a>> {
        self.0.text(variant);
        self.parts(Naming::Fixed)
    }

    fn serialize_map(self, length: Option<usize>) -> Walked<Parts<'a>> {
        self.serialize_seq(length)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Walked<Parts<'a>> {
        self.parts(Naming::Fixed)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        length: usize,
    ) -> Walked<Parts<'a>> {
        self.serialize_tuple_variant(name, index, variant, length)
    }
}

macro_rules! compound {
    ($($kind:ident { $($method:ident),+ })+) => {$(
        impl ser::$kind for Parts<'_> {
            type Ok = ();
            type Error = Refusal;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Walked {
                self.item(value)
            })+

            #[inline]
            fn end(self) -> Walked {
                self.finish()
            }
        }
    )+};
    ($($kind:ident),+) => {$(
        impl ser::$kind for Parts<'_> {
            type Ok = ();
            type Error = Refusal;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Walked {
                self.writer.nested(name, value)
            }

            fn skip_field(&mut self, _: &'static str) -> Walked {
                self.writer.mark(Token::Skipped);
                Ok(())
            }

            #[inline]
            fn end(self) -> Walked {
                self.finish()
            }
        }
    )+};
}

compound! {
    SerializeSeq { serialize_element }
    SerializeTuple { serialize_element }
    SerializeTupleStruct { serialize_field }
    SerializeTupleVariant { serialize_field }
    SerializeMap { serialize_key, serialize_value }
}
compound!(SerializeStruct, SerializeStructVariant);
