//! What a watch gives.

use super::error::Error;
use crate::proto::State;
use std::fmt;

/// One item of a [`Watch`](crate::Watch). A [`Store`](crate::Store) applies them for you.
///
/// The changes have the names that kube-rs gives them. Each also says which object it is about,
/// since `K` need not have metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Event<K> {
    /// An object was added or modified.
    Apply(ObjectRef, K),
    /// An object is gone. Its last state is given if it is known and deserializes.
    Delete(ObjectRef, Option<K>),
    /// A list begins. If one has not ended, forget its objects.
    Init,
    /// An object of that list.
    InitApply(ObjectRef, K),
    /// The list is whole. It replaces all that came before it.
    InitDone,
    /// The status has changed. Before the first of these, the state is `Connecting`.
    Status(Status),
}

/// Whether the objects of a watch can be trusted, and why not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Show the objects as current only while this is `Live`.
    pub state: State,
    /// The last thing that went wrong since it was `Live`.
    pub error: Option<Error>,
}

impl Default for Status {
    fn default() -> Self {
        Self { state: State::Connecting, error: None }
    }
}

/// Names an object of a watch. It sorts by namespace and name, and prints as `namespace/name`.
///
/// ```no_run
/// let web = kubetide::ObjectRef::new("web").within("default");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef {
    /// `None` for a kind that has no namespaces.
    pub namespace: Option<String>,
    /// Its `metadata.name`.
    pub name: String,
}

impl ObjectRef {
    /// An object with no namespace.
    pub fn new(name: &str) -> Self {
        Self { namespace: None, name: name.into() }
    }

    /// The object of this name in `namespace`. An empty one means none.
    #[must_use]
    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: (!namespace.is_empty()).then(|| namespace.into()), ..self }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(out, "{namespace}/{}", self.name),
            None => out.write_str(&self.name),
        }
    }
}
