//! What crosses to JavaScript: one JSON array of records, each an array that starts with its `Op`.
//!
//! One `JSON.parse` then makes every string, each flat and free to be collected on its own.

use crate::proto::json::{self, simd};

#[cfg_attr(all(target_arch = "wasm32", feature = "bindings"), wasm_bindgen::prelude::wasm_bindgen)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// namespace, name, uid, resourceVersion, template slot or null, packed object, cells
    Added,
    /// As `Added`.
    Modified,
    /// As `Added`, with the object's final state.
    Deleted,
    /// namespace, name. It is gone, and its final state is unknown.
    Vanished,
    /// slot, text. Later records that name this slot are packed against this text.
    Template,
    /// The column definitions, as JSON in a string.
    Columns,
    ListBegan,
    ListEnded,
    Cleared,
}

/// The records that a store writes, for TypeScript.
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
#[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
const RECORDS: &str = "
export type BatchRecord =
  | [Op.Added | Op.Modified | Op.Deleted, string, string, string, string, number | null, string, string]
  | [Op.Vanished, string, string]
  | [Op.Template, number, string]
  | [Op.Columns, string]
  | [Op.ListBegan | Op.ListEnded | Op.Cleared];
";

#[derive(Default)]
pub struct Batch(Vec<u8>);

impl Batch {
    /// Starts a record. The other methods add fields to it.
    pub(super) fn record(&mut self, op: Op) -> &mut Self {
        let opening: &[u8] = if self.0.is_empty() { b"[[" } else { b"],[" };
        simd::append(&mut self.0, opening);
        json::push_number(&mut self.0, op as u64);
        self
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    pub(super) fn bytes(&mut self, utf8: &[u8]) -> &mut Self {
        simd::append(&mut self.0, b",\"");
        json::push_escaped(&mut self.0, utf8);
        self.0.push(b'"');
        self
    }

    pub(super) fn number(&mut self, number: Option<u64>) -> &mut Self {
        self.0.push(b',');
        match number {
            Some(number) => json::push_number(&mut self.0, number),
            None => simd::append(&mut self.0, b"null"),
        }
        self
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn take(&mut self) -> String {
        self.0.extend_from_slice(if self.0.is_empty() { b"[]" } else { b"]]" });
        String::from_utf8(std::mem::take(&mut self.0)).unwrap_or_default()
    }
}
