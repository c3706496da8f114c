//! The Table form: the server's own columns, and a row for each object.

use super::json::{self, Error, Result, Scanner};
use super::object::{Decoder, Object};

impl Decoder {
    pub(super) fn row(&mut self, from: &mut Scanner) -> Result<Object> {
        let (mut object, mut cells) = (None, Vec::new());
        from.enter(b'{')?;
        while let Some(key) = from.next_key()? {
            match &*key.name {
                "object" => object = Some(self.object(from)?),
                "cells" => cells = array(from.value()?).unwrap_or_default(),
                _ => drop(from.value()?),
            }
        }
        Ok(Object { cells, ..object.ok_or(Error::Unexpected)? })
    }

    /// The rows of a Table that is known to be valid JSON.
    pub(super) fn rows(&mut self, table: &[u8]) -> Result<Vec<Object>> {
        let rows = json::find(table, &["rows"]).ok_or(Error::Unexpected)?;
        let mut from = Scanner::new(rows, self.limits.max_depth + 2);
        let mut objects = Vec::new();
        from.enter(b'[')?;
        while from.next_element()? {
            objects.push(self.row(&mut from)?);
        }
        Ok(objects)
    }
}

/// A compact copy of `value`, if it is an array with something in it.
pub(super) fn array(value: &[u8]) -> Option<Vec<u8>> {
    let mut compact = Vec::new();
    json::push_compact(&mut compact, value);
    (compact.starts_with(b"[") && compact.len() > 2).then_some(compact)
}
