//! What is kept of an object as it is read, and where each of its values went.

use super::json::{self, Key, Result, Scanner, simd};

/// One Kubernetes object, as far as it was kept.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    pub kind: String,
    pub api_version: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub resource_version: String,
    /// The other members, compact and in ASCII, each after a comma. The four identity strings in
    /// `metadata` are left empty, so that equal content has equal bytes at any version.
    pub members: Vec<u8>,
    /// A table row's cells as a JSON array; otherwise empty.
    pub cells: Vec<u8>,
}

impl Object {
    /// Appends the object as JSON, with its identity strings empty.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"{\"apiVersion\":");
        json::push_string(out, &self.api_version);
        out.extend_from_slice(b",\"kind\":");
        json::push_string(out, &self.kind);
        json::simd::append(out, &self.members);
        out.push(b'}');
    }

    pub(super) fn field(&mut self, field: Field) -> &mut String {
        match field {
            Field::Kind => &mut self.kind,
            Field::ApiVersion => &mut self.api_version,
            Field::Namespace => &mut self.namespace,
            Field::Name => &mut self.name,
            Field::Uid => &mut self.uid,
            Field::ResourceVersion => &mut self.resource_version,
        }
    }
}

/// The strings that an `Object` holds apart from its members.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Kind,
    ApiVersion,
    Namespace,
    Name,
    Uid,
    ResourceVersion,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Dropped,
    /// At this offset in the members.
    Members(usize),
    Field(Field),
}

/// A range of the scanner's input.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub place: Place,
}

pub struct Trimmed {
    pub members: Vec<u8>,
    /// The values that were taken or passed whole, in order.
    pub spans: Vec<Span>,
    /// A field came twice, so the spans do not tell which one counted.
    pub repeats: bool,
    fields: u8,
}

impl Trimmed {
    pub fn new() -> Self {
        Self { members: Vec::with_capacity(8192), spans: Vec::with_capacity(32), repeats: false, fields: 0 }
    }

    pub fn has(&self, field: Field) -> bool {
        self.fields >> field as u8 & 1 == 1
    }

    pub fn push_key(&mut self, key: &Key) {
        if self.members.last() != Some(&b'{') {
            self.members.push(b',');
        }
        simd::append(&mut self.members, key.raw);
        self.members.push(b':');
    }

    pub fn keep(&mut self, from: &mut Scanner) -> Result<()> {
        let value = from.value()?;
        self.note(from.position() - value.len(), from, Place::Members(self.members.len()));
        simd::append(&mut self.members, value);
        Ok(())
    }

    pub fn skip(&mut self, from: &mut Scanner) -> Result<()> {
        let length = from.value()?.len();
        self.note(from.position() - length, from, Place::Dropped);
        Ok(())
    }

    /// Notes where the input from `start` up to the scanner went.
    pub fn note(&mut self, start: usize, from: &Scanner, place: Place) {
        if let Place::Field(field) = place {
            self.repeats |= self.has(field);
            self.fields |= 1 << field as u8;
        }
        self.spans.push(Span { start, end: from.position(), place });
    }

    /// Takes back the members past `length`, which came from the spans past `first_span`.
    pub fn truncate(&mut self, length: usize, first_span: usize) {
        self.members.truncate(length);
        self.spans.iter_mut().skip(first_span).for_each(|span| span.place = Place::Dropped);
    }
}
