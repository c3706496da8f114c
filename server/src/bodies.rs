//! The responses that are still being read, and the dispatch of changes to the watchers among them.

use crate::http::{BodyId, Flow};
use crate::list::List;
use crate::store::Change;
use crate::time::Millis;
use crate::watch::Watcher;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub enum Body {
    Text(String),
    List(List),
    Watch(Watcher),
}

#[derive(Default)]
pub struct Bodies {
    last_id: BodyId,
    open: BTreeMap<BodyId, Body>,
    /// The watchers of each resource, so that a write visits no others.
    dispatchers: BTreeMap<Rc<str>, BTreeSet<BodyId>>,
    woken: BTreeSet<BodyId>,
}

impl Bodies {
    pub fn add(&mut self, body: Body) -> BodyId {
        self.last_id = self.last_id.wrapping_add(1);
        if let Body::Watch(watcher) = &body {
            self.dispatchers.entry(watcher.form.kind.resource.clone()).or_default().insert(self.last_id);
        }
        self.open.insert(self.last_id, body);
        self.last_id
    }

    pub fn remove(&mut self, id: BodyId) {
        self.woken.remove(&id);
        let Some(Body::Watch(watcher)) = self.open.remove(&id) else {
            return;
        };
        let resource = &watcher.form.kind.resource;
        if self.dispatchers.get_mut(resource).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.dispatchers.remove(resource);
        }
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    pub fn pull(&mut self, id: BodyId, out: &mut String, now: Millis) -> Flow {
        self.woken.remove(&id);
        let flow = match self.open.get_mut(&id) {
            Some(Body::Text(text)) => {
                out.push_str(text);
                Flow::End
            }
            Some(Body::List(list)) => list.pull(out, now),
            Some(Body::Watch(watcher)) => watcher.pull(out, now),
            None => Flow::End,
        };
        if flow == Flow::End {
            self.remove(id);
        }
        flow
    }

    pub fn dispatch(&mut self, resource: &str, change: &Change) {
        self.for_watchers_of(resource, |watcher| watcher.offer(change));
    }

    pub fn for_watchers_of(&mut self, resource: &str, mut visit: impl FnMut(&mut Watcher)) {
        for id in self.dispatchers.get(resource).into_iter().flatten() {
            if let Some(Body::Watch(watcher)) = self.open.get_mut(id) {
                visit(watcher);
                self.woken.extend(watcher.has_output().then_some(*id));
            }
        }
    }

    pub fn for_watchers(&mut self, mut visit: impl FnMut(&mut Watcher)) {
        for (id, body) in &mut self.open {
            if let Body::Watch(watcher) = body {
                visit(watcher);
                self.woken.extend(watcher.has_output().then_some(*id));
            }
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        let deadline = |body: &Body| {
            if let Body::Watch(watcher) = body { watcher.deadline() } else { None }
        };
        self.open.values().filter_map(deadline).min()
    }

    pub fn take_woken(&mut self) -> Vec<BodyId> {
        std::mem::take(&mut self.woken).into_iter().collect()
    }
}
