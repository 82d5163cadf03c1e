//! A serde serializer that walks any value's fields onto a [`Tape`].

use super::bulk;
use super::tape::{Tape, Token};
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

/// Unless it is `NAMED` it leaves out the shape, and keeps only the values.
pub(super) struct Walk<'a, const NAMED: bool>(pub &'a mut Tape);

/// The parts of a compound value.
pub(super) struct Parts<'a, const NAMED: bool> {
    walk: Walk<'a, NAMED>,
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

impl<'a, const NAMED: bool> Walk<'a, NAMED> {
    #[inline(always)]
    fn parts(self, naming: Naming) -> Walked<Parts<'a, NAMED>> {
        Ok(Parts { walk: self, naming, count: 0 })
    }

    #[inline(always)]
    pub fn nested(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Walked {
        if NAMED {
            self.0.push_enter(name);
        }
        value.serialize(Walk::<NAMED>(self.0))?;
        self.token(Token::Leave);
        Ok(())
    }

    #[inline(always)]
    fn token(&mut self, token: Token) {
        if NAMED {
            self.0.shape.push(token as u8);
        }
    }

    #[inline(always)]
    fn number(&mut self, token: Token, bits: u64) {
        self.token(token);
        self.0.values.extend_from_slice(&bits.to_le_bytes());
    }

    /// A token whose presence is its whole value.
    #[inline(always)]
    fn mark(&mut self, token: Token) {
        self.token(token);
        self.0.values.push(token as u8);
    }

    #[inline]
    fn text(&mut self, text: &str) {
        self.token(Token::Text);
        Tape::push_text(&mut self.0.values, text);
    }
}

impl<const NAMED: bool> Parts<'_, NAMED> {
    #[inline(always)]
    fn item(&mut self, value: &(impl Serialize + ?Sized)) -> Walked {
        let index = self.count;
        self.count += 1;
        match self.naming {
            Naming::Axes => self.walk.nested(["x", "y", "z", "w"][index as usize % 4], value),
            Naming::Digest if index == 0 => self.walk.nested("digest", value),
            Naming::Digest => Ok(()),
            Naming::Fixed | Naming::Counted => {
                self.walk.token(Token::Item);
                value.serialize(Walk::<NAMED>(self.walk.0))?;
                self.walk.token(Token::Leave);
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn finish(mut self) -> Walked {
        if self.naming == Naming::Counted { self.walk.nested("len", &self.count) } else { Ok(()) }
    }
}

macro_rules! numbers {
    ($($method:ident($kind:ty) => $token:ident $wide:ty;)+) => {$(
        #[inline(always)]
        fn $method(mut self, value: $kind) -> Walked {
            self.number(Token::$token, <$wide>::from(value) as u64);
            Ok(())
        }
    )+};
}

impl<'a, const NAMED: bool> ser::Serializer for Walk<'a, NAMED> {
    type Ok = ();
    type Error = Refusal;
    type SerializeSeq = Parts<'a, NAMED>;
    type SerializeTuple = Parts<'a, NAMED>;
    type SerializeTupleStruct = Parts<'a, NAMED>;
    type SerializeTupleVariant = Parts<'a, NAMED>;
    type SerializeMap = Parts<'a, NAMED>;
    type SerializeStruct = Parts<'a, NAMED>;
    type SerializeStructVariant = Parts<'a, NAMED>;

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

    #[inline(always)]
    fn serialize_bool(mut self, value: bool) -> Walked {
        self.mark(if value { Token::True } else { Token::False });
        Ok(())
    }

    fn serialize_i128(self, value: i128) -> Walked {
        self.serialize_u128(value as u128)
    }

    fn serialize_u128(self, value: u128) -> Walked {
        [(value >> 64) as u64, value as u64].serialize(self)
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Walked {
        self.serialize_f64(value.into())
    }

    #[inline(always)]
    fn serialize_f64(mut self, value: f64) -> Walked {
        // Processors differ in the bits of the NaN that they make.
        const ONE_NAN: u64 = 0x7ff8_0000_0000_0000;
        self.number(Token::Float, if value.is_nan() { ONE_NAN } else { value.to_bits() });
        Ok(())
    }

    fn serialize_str(mut self, value: &str) -> Walked {
        self.text(value);
        Ok(())
    }

    fn serialize_bytes(mut self, value: &[u8]) -> Walked {
        self.number(Token::Digest, xxhash_rust::xxh3::xxh3_64(value));
        Ok(())
    }

    #[inline(always)]
    fn serialize_none(mut self) -> Walked {
        self.mark(Token::None);
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Walked {
        self.mark(Token::Some);
        value.serialize(self)
    }

    fn serialize_unit(mut self) -> Walked {
        self.mark(Token::Unit);
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Walked {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Walked {
        self.serialize_str(variant)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Walked {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Walked {
        self.text(variant);
        self.nested(variant, value)
    }

    fn serialize_seq(mut self, _: Option<usize>) -> Walked<Parts<'a, NAMED>> {
        // With its start marked, a list of lists hashes differently however its items are grouped.
        self.mark(Token::Some);
        self.parts(Naming::Counted)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Walked<Parts<'a, NAMED>> {
        self.parts(Naming::Fixed)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Walked<Parts<'a, NAMED>> {
        self.parts(match name {
            "DVec2" | "DVec3" | "DVec4" | "DQuat" | "Vec2" | "Vec3" | "Vec3A" | "Vec4" | "Quat" => Naming::Axes,
            bulk::NAME => Naming::Digest,
            _ => Naming::Fixed,
        })
    }

    fn serialize_tuple_variant(
        mut self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Walked<Parts<'a, NAMED>> {
        self.text(variant);
        self.parts(Naming::Fixed)
    }

    fn serialize_map(self, length: Option<usize>) -> Walked<Parts<'a, NAMED>> {
        self.serialize_seq(length)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Walked<Parts<'a, NAMED>> {
        self.parts(Naming::Fixed)
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        length: usize,
    ) -> Walked<Parts<'a, NAMED>> {
        self.serialize_tuple_variant(name, index, variant, length)
    }
}

macro_rules! compound {
    ($($kind:ident { $($method:ident),+ })+) => {$(
        impl<const NAMED: bool> ser::$kind for Parts<'_, NAMED> {
            type Ok = ();
            type Error = Refusal;

            $(#[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Walked {
                self.item(value)
            })+

            #[inline(always)]
            fn end(self) -> Walked {
                self.finish()
            }
        }
    )+};
    ($($kind:ident),+) => {$(
        impl<const NAMED: bool> ser::$kind for Parts<'_, NAMED> {
            type Ok = ();
            type Error = Refusal;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Walked {
                self.walk.nested(name, value)
            }

            fn skip_field(&mut self, _: &'static str) -> Walked {
                self.walk.mark(Token::Skipped);
                Ok(())
            }

            #[inline(always)]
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
