//! One watch request: its queue of events, its bookmarks and its timeout.

use crate::form::Form;
use crate::http::{CHUNK_BYTES, Flow, Query};
use crate::object::Versioned;
use crate::selector::Selector;
use crate::status::{Failure, Result};
use crate::store::{Change, Store};
use crate::time::Millis;
use std::collections::VecDeque;

const QUEUE_LIMIT: usize = 1000;
const DEFAULT_TIMEOUT: Millis = 120_000;
const BOOKMARK_INTERVAL: Millis = 60_000;
/// The last bookmark comes this long before the timeout.
const LAST_BOOKMARK_LEAD: Millis = 2000;

enum Event {
    Object(&'static str, Versioned),
    Bookmark { version: u64, ends_initial_events: bool },
    Error(Box<Failure>),
}

pub struct Watcher {
    pub form: Form,
    selector: Selector,
    /// The first state or the replay. It only points into the store, so the queue's limit spares it.
    backlog: VecDeque<Event>,
    queue: VecDeque<Event>,
    /// Changes up to this version are sent, queued or not wanted. It may lie in the future.
    position: u64,
    last_bookmark: Option<u64>,
    wants_bookmarks: bool,
    next_bookmark: Option<Millis>,
    ends_at: Millis,
    /// Takes no more events, and ends once those that it has are pulled.
    closed: bool,
}

impl Watcher {
    pub fn open(store: &Store, form: Form, selector: Selector, query: &Query, now: Millis) -> Result<Self> {
        let timeout = match u64::try_from(query.integer("timeoutSeconds")?) {
            Ok(0) => DEFAULT_TIMEOUT,
            Ok(seconds) => seconds.saturating_mul(1000),
            Err(_) => return Err(Failure::bad_request("timeoutSeconds must not be negative")),
        };
        let initial_events = initial_events(query)?;
        let mut watcher = Self {
            form,
            selector,
            backlog: VecDeque::new(),
            queue: VecDeque::new(),
            position: store.revision,
            last_bookmark: None,
            wants_bookmarks: query.flag("allowWatchBookmarks"),
            next_bookmark: None,
            ends_at: now.saturating_add(timeout),
            closed: false,
        };
        watcher.plan_bookmark(now);
        if let Err(failure) = watcher.start(store, query.resource_version()?, initial_events) {
            watcher.queue.push_back(Event::Error(Box::new(failure)));
            watcher.closed = true;
        }
        Ok(watcher)
    }

    fn start(&mut self, store: &Store, from: Option<u64>, initial_events: Option<bool>) -> Result<()> {
        let resource = self.form.kind.resource.clone();
        match (from, initial_events) {
            (Some(from), Some(true)) if from > store.revision => {
                return Err(Failure::too_large_version(from, store.revision));
            }
            (_, Some(true)) | (None, None) => {
                let all = store.at(&resource, store.revision, &self.selector.prefix, "")?;
                let wanted = all.into_iter().filter(|item| self.selector.matches(&item.object));
                self.backlog = wanted.map(|item| Event::Object("ADDED", item.clone())).collect();
                if initial_events.is_some() && self.wants_bookmarks {
                    self.backlog
                        .push_back(Event::Bookmark { version: store.revision, ends_initial_events: true });
                    self.last_bookmark = Some(store.revision);
                }
            }
            (Some(from), _) => {
                self.position = from;
                for change in store.since(&resource, from)? {
                    let event = self.event_for(change);
                    self.backlog.extend(event);
                }
            }
            (None, Some(false)) => {}
        }
        Ok(())
    }

    /// The change as this watcher sees it: an object comes and goes with its selector too.
    fn event_for(&mut self, change: &Change) -> Option<Event> {
        let before =
            change.before.as_ref().map(|item| &item.object).filter(|object| self.selector.matches(object));
        let after = change.after.as_ref().filter(|object| self.selector.matches(object));
        let (name, object) = match (before, after) {
            (None, Some(after)) => ("ADDED", after),
            (Some(_), Some(after)) => ("MODIFIED", after),
            (Some(before), None) => ("DELETED", before),
            (None, None) => return None,
        };
        self.position = change.version;
        Some(Event::Object(name, Versioned { version: change.version, object: object.clone() }))
    }

    pub fn offer(&mut self, change: &Change) {
        if !self.closed
            && change.version > self.position
            && let Some(event) = self.event_for(change)
        {
            self.enqueue(event);
        }
    }

    /// Sends a bookmark now, unless the last one said the same.
    pub fn bookmark(&mut self, version: u64) {
        if self.wants_bookmarks
            && !self.closed
            && version >= self.position
            && self.last_bookmark != Some(version)
        {
            (self.position, self.last_bookmark) = (version, Some(version));
            self.enqueue(Event::Bookmark { version, ends_initial_events: false });
        }
    }

    /// A watcher that cannot keep up is closed: waiting for it would hold up the writer.
    fn enqueue(&mut self, event: Event) {
        if self.queue.len() < QUEUE_LIMIT {
            self.queue.push_back(event);
        } else {
            self.close();
        }
    }

    pub fn close(&mut self) {
        self.closed = true;
    }

    pub fn deadline(&self) -> Option<Millis> {
        (!self.closed).then(|| self.next_bookmark.unwrap_or(self.ends_at))
    }

    pub fn tick(&mut self, revision: u64, now: Millis) {
        if self.closed {
            return;
        }
        if self.next_bookmark.is_some_and(|due| due <= now) {
            // With nothing new in the whole cluster, a real server sends none.
            if revision > self.position {
                self.bookmark(revision);
            }
            self.plan_bookmark(now);
        }
        if self.ends_at <= now {
            self.close();
            // The queue stands for what a socket's buffers would hold. A backlog is cut short.
            if !self.backlog.is_empty() {
                self.backlog.clear();
                self.queue.clear();
            }
        }
    }

    fn plan_bookmark(&mut self, now: Millis) {
        let last = self.ends_at.saturating_sub(LAST_BOOKMARK_LEAD);
        // Events bypass the watch cache, which is where bookmarks come from.
        let sends = self.wants_bookmarks && &*self.form.kind.resource != "events" && last > now;
        self.next_bookmark = sends.then(|| last.min(now + BOOKMARK_INTERVAL));
    }

    pub fn has_output(&self) -> bool {
        self.closed || !self.queue.is_empty() || !self.backlog.is_empty()
    }

    /// Writes whole lines, until the chunk is full or the queue is empty.
    pub fn pull(&mut self, out: &mut String, now: Millis) -> Flow {
        let full = out.len() + CHUNK_BYTES;
        while out.len() < full {
            let Some(event) = self.backlog.pop_front().or_else(|| self.queue.pop_front()) else {
                self.backlog.shrink_to_fit();
                return if self.closed { Flow::End } else { Flow::Waiting };
            };
            let name = match event {
                Event::Object(name, _) => name,
                Event::Bookmark { .. } => "BOOKMARK",
                Event::Error(_) => "ERROR",
            };
            out.extend([r#"{"type":""#, name, r#"","object":"#]);
            match event {
                Event::Object(_, item) => self.form.write_one(out, &item, now),
                Event::Bookmark { version, ends_initial_events } => {
                    self.form.write_bookmark(out, version, ends_initial_events);
                }
                Event::Error(failure) => out.push_str(&failure.to_json()),
            }
            out.push_str("}\n");
        }
        Flow::More
    }
}

/// The request's `sendInitialEvents`.
fn initial_events(query: &Query) -> Result<Option<bool>> {
    let asked = query.get("sendInitialEvents").map(|_| query.flag("sendInitialEvents"));
    let problem = match (asked, query.text("resourceVersionMatch")) {
        (None, "") => return Ok(None),
        (None, _) => "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided",
        (_, "NotOlderThan") => return Ok(asked),
        _ => "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan",
    };
    Err(Failure::invalid_options(problem))
}
