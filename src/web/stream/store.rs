//! The objects and the status that a watch's events add up to.

use super::event::{Event, ObjectRef, Status};
use std::collections::BTreeMap;

/// The objects and the status that a watch's events add up to.
///
/// The first list shows as it arrives. A later one is kept aside until it is whole, so old and new
/// objects are never seen together. `extend` applies many events at once.
///
/// ```no_run
/// use kubetide::{Event, State, Store};
///
/// fn count(store: &mut Store<serde_json::Value>, event: Event<serde_json::Value>) -> String {
///     store.apply_watcher_event(event);
///     let note = if store.status().state == State::Live { "" } else { " (may be out of date)" };
///     format!("{} pods{note}", store.len())
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Store<K> {
    objects: BTreeMap<ObjectRef, K>,
    /// A later list, until it is whole.
    pending: Option<BTreeMap<ObjectRef, K>>,
    is_ready: bool,
    status: Status,
}

impl<K> Store<K> {
    /// Takes the next event of the watch.
    pub fn apply_watcher_event(&mut self, event: Event<K>) {
        match event {
            Event::Apply(key, object) => _ = self.objects.insert(key, object),
            Event::Delete(key, _) => _ = self.objects.remove(&key),
            Event::Init => self.pending = (self.is_ready || !self.is_empty()).then(BTreeMap::new),
            Event::InitApply(key, object) => {
                self.pending.as_mut().unwrap_or(&mut self.objects).insert(key, object);
            }
            Event::InitDone => {
                if let Some(list) = self.pending.take() {
                    self.objects = list;
                }
                self.is_ready = true;
            }
            Event::Status(status) => self.status = status,
        }
    }

    /// The last status.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Whether a list has come whole. Until then, an empty store does not mean an empty cluster.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    /// One object.
    pub fn get(&self, key: &ObjectRef) -> Option<&K> {
        self.objects.get(key)
    }

    /// The objects, by namespace and name.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&ObjectRef, &K)> + ExactSizeIterator {
        self.objects.iter()
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }
}

impl<K> Default for Store<K> {
    fn default() -> Self {
        Self { objects: BTreeMap::new(), pending: None, is_ready: false, status: Status::default() }
    }
}

impl<K> Extend<Event<K>> for Store<K> {
    fn extend<I: IntoIterator<Item = Event<K>>>(&mut self, events: I) {
        events.into_iter().for_each(|event| self.apply_watcher_event(event));
    }
}
