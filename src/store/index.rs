//! Which objects a cache holds, and at which versions. It keeps hashes, and no object.

use super::hashing::Seeded;
use crate::proto::json::simd;
use crate::proto::{Likeness, Object};
use std::collections::HashMap;
use xxhash_rust::xxh64::xxh64;

/// The content of an object from a snapshot, or with outdated cells: the next list reports it again.
const UNKNOWN: u64 = 0;

#[derive(Clone, Copy)]
struct Known {
    /// A hash of the version and the content: a restored cluster can use a version twice.
    content: u64,
    uid: u64,
    /// The list in which it was last seen.
    list: u32,
}

/// What putting an object did.
pub enum Put {
    Added,
    /// Another object had its name.
    Replaced,
    Modified,
    Unchanged,
}

pub struct Index {
    /// By `namespace/name`, which is also how the server orders a list.
    known: HashMap<Box<[u8]>, Known, Seeded>,
    list: u32,
}

impl Index {
    pub fn new(seed: u64) -> Self {
        Self { known: HashMap::with_hasher(Seeded(seed)), list: 0 }
    }

    /// Notes an object whose content is not known.
    pub fn restore(&mut self, namespace: &str, name: &str, uid: &str) {
        let known = Known { content: UNKNOWN, uid: self.hash(uid), list: self.list };
        self.known.insert(key(namespace, name), known);
    }

    pub fn begin_list(&mut self) {
        self.list = self.list.wrapping_add(1);
    }

    /// Drops each object that was not put since `begin_list`, and gives its namespace and name.
    pub fn end_list(&mut self, mut vanished: impl FnMut(&[u8], &[u8])) {
        self.known.retain(|key, known| {
            if known.list != self.list {
                let mut parts = key.splitn(2, |&byte| byte == b'/');
                vanished(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            }
            known.list == self.list
        });
    }

    pub fn put(&mut self, object: &Object) -> Put {
        let new = self.describe(object);
        match self.known.insert(key(&object.namespace, &object.name), new) {
            None => Put::Added,
            Some(old) if old.uid != new.uid => Put::Replaced,
            Some(old) if old.content != new.content => Put::Modified,
            Some(_) => Put::Unchanged,
        }
    }

    /// Drops what has the object's name, and tells whether that had its uid too.
    pub fn remove(&mut self, object: &Object) -> Option<bool> {
        let old = self.known.remove(&key(&object.namespace, &object.name))?;
        Some(old.uid == self.hash(&object.uid))
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// Every object counts as modified when it is next put.
    pub fn forget_contents(&mut self) {
        self.known.values_mut().for_each(|known| known.content = UNKNOWN);
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn likeness(&self, object: &Object) -> Likeness {
        let other = self.describe(object);
        match self.known.get(&key(&object.namespace, &object.name)) {
            None => Likeness::Absent,
            Some(known) if known.uid != other.uid => Likeness::OtherUid,
            Some(known) if known.content == other.content || known.content == UNKNOWN => Likeness::Same,
            Some(_) => Likeness::OtherVersion,
        }
    }

    pub fn holds_any_before(&self, object: &Object) -> bool {
        let limit = key(&object.namespace, &object.name);
        self.known.keys().any(|key| *key < limit)
    }

    fn hash(&self, text: &str) -> u64 {
        xxh64(text.as_bytes(), self.known.hasher().0)
    }

    fn describe(&self, object: &Object) -> Known {
        // Cells hold ages, so they count only for an object that has no version, as metrics have none.
        let version = match object.resource_version.as_bytes() {
            [] => &object.cells[..],
            version => version,
        };
        let content = xxh64(&object.members, xxh64(version, self.known.hasher().0));
        Known { content, uid: self.hash(&object.uid), list: self.list }
    }
}

fn key(namespace: &str, name: &str) -> Box<[u8]> {
    let mut key = Vec::with_capacity(namespace.len() + 1 + name.len());
    for part in [namespace, "/", name] {
        simd::append(&mut key, part.as_bytes());
    }
    key.into()
}
