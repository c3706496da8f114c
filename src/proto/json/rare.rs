//! The rare scalars, which serde_json reads: a string that is not plain ASCII, and a number that may overflow.
//!
//! Asking it for a `String` or an `f64` would link in the formatting of its "invalid type" errors,
//! a fifth of the download. A visitor that takes every type has no such errors.

use super::error::{Error, Result};
use serde_core::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use std::fmt;

/// Validates one string or number. A number gives an empty text.
pub fn read(scalar: &[u8]) -> Result<String> {
    serde_json::Deserializer::from_slice(scalar).deserialize_any(Text).map_err(|_| Error::Syntax)
}

struct Text;

type Visited<E> = std::result::Result<String, E>;

macro_rules! no_text {
    ($($method:ident($($value:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $value)?) -> Visited<E> {
            Ok(String::new())
        }
    )*};
}

impl<'de> Visitor<'de> for Text {
    type Value = String;

    fn expecting(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Visited<E> {
        Ok(text.into())
    }

    no_text!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Visited<A::Error> {
        Ok(String::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Visited<A::Error> {
        Ok(String::new())
    }
}
