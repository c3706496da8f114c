//! The collection, object or subresource that a request's path names.

use crate::kind::Kind;
use crate::kinds::Kinds;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Subresource {
    Status,
    Scale,
}

/// The namespace and the name are empty where the path has none.
pub struct Target<'a> {
    pub kind: Rc<Kind>,
    pub namespace: &'a str,
    pub name: &'a str,
    pub subresource: Option<Subresource>,
}

impl<'a> Target<'a> {
    /// `path` is the segments after the group and the version.
    pub fn parse(kinds: &Kinds, group: &str, version: &str, path: &[&'a str]) -> Option<Self> {
        let (namespace, path) = match path {
            ["namespaces", namespace, rest @ ..] if !matches!(rest, [] | ["status"]) => (*namespace, rest),
            _ => ("", path),
        };
        let kind = kinds.by_path(group, version, path.first()?)?;
        let (name, subresource) = match path[1..] {
            [] => ("", None),
            [name] => (name, None),
            [name, "status"] if kind.has_status => (name, Some(Subresource::Status)),
            [name, "scale"] if kind.scale.is_some() => (name, Some(Subresource::Scale)),
            _ => return None,
        };
        let in_scope =
            if kind.namespaced { !namespace.is_empty() || name.is_empty() } else { namespace.is_empty() };
        in_scope.then_some(Self { kind, namespace, name, subresource })
    }
}
