//! Reads one Kubernetes object: validates it, finds its identity and trims it, in one pass.

use super::json::{self, Error, Result, Scanner};
use super::request::{Form, Query};
use super::shape::Shape;
use super::sibling::{self, Sibling};
use super::trimmed::{Field, Place, Trimmed};

pub use super::trimmed::Object;

const IDENTITY: [(&str, Field); 4] = [
    ("name", Field::Name),
    ("namespace", Field::Namespace),
    ("uid", Field::Uid),
    ("resourceVersion", Field::ResourceVersion),
];

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    pub max_object_bytes: usize,
    pub max_depth: usize,
    pub max_objects: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_object_bytes: 16 << 20, max_depth: 1000, max_objects: 1_000_000 }
    }
}

/// What a query knows about the objects that answer it.
pub struct Decoder {
    pub(super) limits: Limits,
    pub(super) tables: bool,
    shape: Shape,
    managed_fields: bool,
    kind: String,
    api_version: String,
    /// The last objects that were read in full, the latest to be of use first. A workload's pods
    /// come in a few shapes, such as running, restarted and crashing.
    siblings: [Option<Sibling>; 3],
}

impl Decoder {
    pub fn new(query: &Query, limits: Limits) -> Self {
        Self {
            limits: Limits { max_depth: limits.max_depth.min(json::MAX_DEPTH), ..limits },
            tables: matches!(query.form, Form::Table | Form::MetadataTable),
            shape: query.shape.clone(),
            managed_fields: query.managed_fields,
            kind: query.kind.clone(),
            api_version: query.api_version(),
            siblings: Default::default(),
        }
    }

    pub(super) fn reads_tables(&self) -> bool {
        self.tables
    }

    pub(super) fn object(&mut self, from: &mut Scanner) -> Result<Object> {
        from.peek()?;
        let (mut object, length) = match self.read_alike(from.rest()) {
            Some(read) => read?,
            None => self.read_in_full(from.fork())?,
        };
        from.pass(length);
        // The cache's keys are `namespace/name`.
        if object.name.is_empty() || object.namespace.as_bytes().contains(&b'/') {
            return Err(Error::Unexpected);
        }
        self.name_type(&mut object);
        Ok(object)
    }

    /// What the query keeps of `json`, which `Object::write_json` wrote for a query that keeps more.
    pub fn trim(&mut self, json: &[u8]) -> Result<Object> {
        Ok(self.read_in_full(Scanner::new(json, self.limits.max_depth))?.0)
    }

    fn read_alike(&mut self, input: &[u8]) -> Option<Result<(Object, usize)>> {
        let (index, read) = (self.siblings.iter_mut().enumerate())
            .find_map(|(index, sibling)| Some((index, sibling.as_mut()?.read_alike(input)?)))?;
        self.promote(index);
        Some(read)
    }

    fn promote(&mut self, sibling: usize) {
        (0..sibling).rev().for_each(|index| self.siblings.swap(index, index + 1));
    }

    #[inline(never)]
    fn read_in_full(&mut self, mut from: Scanner) -> Result<(Object, usize)> {
        let mut object = Object::default();
        let mut out = Trimmed::new();
        from.enter(b'{')?;
        while let Some(key) = from.next_key()? {
            match &*key.name {
                "kind" => read_field(Field::Kind, &mut from, &mut object, &mut out)?,
                "apiVersion" => read_field(Field::ApiVersion, &mut from, &mut object, &mut out)?,
                "metadata" => {
                    out.push_key(&key);
                    self.metadata(&mut from, &mut object, &mut out)?;
                }
                _ => self.shape.copy_member(&key, &mut from, &mut out, 0)?,
            }
        }
        let text = from.since(0);
        if from.irregular {
            json::push_compact(&mut object.members, &out.members);
        } else {
            object.members = out.members;
            if !out.repeats && text.len() <= sibling::MAX_BYTES {
                self.promote(self.siblings.len() - 1);
                self.siblings[0] = Some(Sibling::new(text, &object, out.spans));
            }
        }
        Ok((object, text.len()))
    }

    fn metadata(&self, from: &mut Scanner, object: &mut Object, out: &mut Trimmed) -> Result<()> {
        let shape = self.shape.field("metadata");
        // Of a repeated key, only the last counts.
        for (_, field) in IDENTITY {
            object.field(field).clear();
            out.repeats |= out.has(field);
        }
        from.enter(b'{')?;
        out.members.push(b'{');
        while let Some(key) = from.next_key()? {
            if let Some(&(_, field)) = IDENTITY.iter().find(|(name, _)| *name == key.name) {
                out.push_key(&key);
                json::simd::append(&mut out.members, if from.peek()? == b'"' { b"\"\"" } else { b"null" });
                read_field(field, from, object, out)?;
            } else if let Some(shape) = shape.filter(|_| self.managed_fields || key.name != "managedFields") {
                shape.copy_member(&key, from, out, 0)?;
            } else {
                out.skip(from)?;
            }
        }
        out.members.push(b'}');
        Ok(())
    }

    /// A list's items carry no type, and the metadata form carries one that says nothing.
    pub(super) fn name_type(&self, object: &mut Object) {
        if object.kind == "PartialObjectMetadata" && !self.kind.is_empty() {
            object.kind.clear();
            object.api_version.clear();
        }
        if object.kind.is_empty() {
            object.kind.clone_from(&self.kind);
        }
        if object.api_version.is_empty() {
            object.api_version.clone_from(&self.api_version);
        }
    }

    /// The last resort for a kind. A CRD may name its list freely, but its items carry their own.
    pub(super) fn learn_kind(&mut self, list_kind: &str) {
        if self.kind.is_empty() {
            self.kind = list_kind.strip_suffix("List").unwrap_or_default().into();
        }
    }
}

fn read_field(field: Field, from: &mut Scanner, object: &mut Object, out: &mut Trimmed) -> Result<()> {
    let start = from.position();
    *object.field(field) = from.text()?.into_owned();
    out.note(start, from, Place::Field(field));
    Ok(())
}
