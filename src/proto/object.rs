//! Reads one Kubernetes object: validates it, finds its identity and trims it, in one pass.

use super::json::{self, Error, Result, Scanner};
use super::request::{Form, Query};
use super::shape::{Shape, push_key};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_object_bytes: usize,
    pub max_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_object_bytes: 16 << 20, max_depth: 1000 }
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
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
        out.extend_from_slice(&self.members);
        out.push(b'}');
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
        }
    }

    pub(super) fn object(&self, from: &mut Scanner) -> Result<Object> {
        let mut object = Object { members: Vec::with_capacity(8192), ..Object::default() };
        from.enter(b'{')?;
        while let Some(key) = from.next_key()? {
            match &*key.name {
                "kind" => object.kind = from.text()?.into_owned(),
                "apiVersion" => object.api_version = from.text()?.into_owned(),
                "metadata" => {
                    push_key(&mut object.members, &key);
                    self.metadata(from, &mut object)?;
                }
                _ => self.shape.copy_member(&key, from, &mut object.members, 0)?,
            }
        }
        if object.name.is_empty() {
            return Err(Error::Unexpected);
        }
        if from.irregular {
            let written = std::mem::take(&mut object.members);
            json::push_compact(&mut object.members, &written);
        }
        self.name_type(&mut object);
        Ok(object)
    }

    fn metadata(&self, from: &mut Scanner, object: &mut Object) -> Result<()> {
        let shape = self.shape.field("metadata");
        let out = &mut object.members;
        let [mut namespace, mut name, mut uid, mut version]: [String; 4] = Default::default();
        from.enter(b'{')?;
        out.push(b'{');
        while let Some(key) = from.next_key()? {
            let identity = match (&*key.name, shape) {
                ("namespace", _) => &mut namespace,
                ("name", _) => &mut name,
                ("uid", _) => &mut uid,
                ("resourceVersion", _) => &mut version,
                (field, Some(shape)) if field != "managedFields" || self.managed_fields => {
                    shape.copy_member(&key, from, out, 0)?;
                    continue;
                }
                _ => {
                    from.value()?;
                    continue;
                }
            };
            push_key(out, &key);
            out.extend_from_slice(if from.peek()? == b'"' { b"\"\"" } else { b"null" });
            *identity = from.text()?.into_owned();
        }
        out.push(b'}');
        // The cache's keys are `namespace/name`.
        if namespace.contains('/') {
            return Err(Error::Unexpected);
        }
        (object.namespace, object.name, object.uid, object.resource_version) =
            (namespace, name, uid, version);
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
