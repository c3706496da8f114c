//! Plays the server's part, one step at a time.

use crate::mirror::Mirror;
use kubetide::proto::{
    Cause, Fault, Lane, Millis, Pacing, Query, Report, Request, Response, Settings, State, Watcher,
};
use kubetide::store::Store;
use serde_json::{Value, json};

pub struct Story {
    pub watcher: Watcher<Store>,
    pub now: Millis,
    pub mirror: Mirror,
    pub faults: Vec<Fault>,
    pub notes: Vec<String>,
    /// Each state that it has been in, in order.
    pub states: Vec<State>,
    pub request: Request,
}

pub fn pods() -> Query {
    with!(
        Query::default(),
        version: "v1".into(),
        plural: "pods".into(),
        kind: "Pod".into(),
    )
}

pub fn pod(name: &str, version: impl ToString) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": { "name": name, "namespace": "ns", "uid": format!("uid-{name}"), "resourceVersion": version.to_string() },
    })
}

/// Another object of the same name.
pub fn reborn(name: &str, version: u64) -> Value {
    let mut pod = pod(name, version);
    pod["metadata"]["uid"] = format!("new-{name}").into();
    pod
}

pub fn status(code: u16) -> Value {
    json!({ "kind": "Status", "code": code, "message": format!("status {code}") })
}

pub fn line(kind: &str, object: &Value) -> String {
    format!("{{\"type\":\"{kind}\",\"object\":{object}}}\n")
}

impl Story {
    pub fn new(query: Query, settings: Settings) -> Self {
        Self::of(Watcher::new(query, settings, Pacing::default(), Store::new(1), String::new(), 0))
    }

    pub fn of(watcher: Watcher<Store>) -> Self {
        let request = Request::default();
        let states = vec![watcher.progress().state];
        Self { watcher, now: 0, mirror: Mirror::default(), faults: vec![], notes: vec![], states, request }
    }

    /// One of several watchers of a cluster.
    pub fn paced_by(pacing: &Pacing) -> Self {
        Self::of(Watcher::new(pods(), Settings::default(), pacing.clone(), Store::new(1), String::new(), 0))
    }

    pub fn fresh() -> Self {
        Self::new(pods(), Settings::default())
    }

    /// Pods `b` and `c` at version 10, and an open watch.
    pub fn live() -> Self {
        Self::fresh().synced()
    }

    pub fn synced(mut self) -> Self {
        self.list(10, &[pod("b", 5), pod("c", 6)]).ask().ok();
        assert_eq!(self.state(), State::Live);
        self.mirror.events.clear();
        self.states = vec![State::Live];
        self
    }

    pub fn act(&mut self, action: impl FnOnce(&mut Watcher<Store>, Millis)) -> &mut Self {
        action(&mut self.watcher, self.now);
        self.mirror.apply(&self.watcher.cache_mut().batch().take());
        for report in self.watcher.take_reports() {
            match report {
                Report::Fault(fault) => self.faults.push(fault),
                Report::Note(what, detail) => self.notes.push(format!("{what}: {detail}")),
                other => panic!("an unknown report: {other:?}"),
            }
        }
        if self.states.last() != Some(&self.state()) {
            self.states.push(self.state());
        }
        self
    }

    pub fn state(&self) -> State {
        self.watcher.progress().state
    }

    /// Lets time pass, with timers firing when they are due.
    pub fn pass(&mut self, time: Millis) -> &mut Self {
        let end = self.now + time;
        while let Some(deadline) = self.watcher.poll_deadline().filter(|&deadline| deadline <= end) {
            self.now = deadline.max(self.now);
            self.act(Watcher::handle_timeout);
        }
        self.now = end;
        self
    }

    /// Waits until a request is wanted, and tells how long that took.
    pub fn await_need(&mut self) -> Millis {
        let start = self.now;
        while self.watcher.poll_need().is_none() {
            self.pass(self.watcher.poll_deadline().expect("it waits for nothing") - self.now);
        }
        self.now - start
    }

    pub fn ask_by(&mut self, lane: Lane) -> &mut Self {
        self.await_need();
        self.request = self.watcher.start(self.now, lane).unwrap();
        self
    }

    pub fn ask(&mut self) -> &mut Self {
        self.ask_by(Lane::Stream)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.request.target.split(['?', '&']).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// What the last request was: `page`, `check`, `probe`, `cache`, or `watch 10` with its version.
    pub fn asked(&self) -> String {
        match (self.param("watch"), self.param("limit")) {
            (Some(_), _) => format!("watch {}", self.param("resourceVersion").unwrap_or("")),
            (_, Some("1")) if self.param("resourceVersion") == Some("0") => "cache".into(),
            (_, Some("1")) if self.request.accept.contains("Metadata") => "probe".into(),
            (_, Some("1")) => "check".into(),
            _ => "page".into(),
        }
    }

    #[track_caller]
    pub fn expect(&mut self, asked: &str) -> &mut Self {
        assert_eq!(self.ask().asked(), asked);
        self
    }

    pub fn head(&mut self, response: Response) -> &mut Self {
        self.act(|watcher, now| watcher.handle_response(now, response))
    }

    pub fn ok(&mut self) -> &mut Self {
        self.head(with!(Response::default(), status: 200))
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.act(|watcher, now| watcher.handle_data(now, bytes.as_ref()))
    }

    pub fn event(&mut self, kind: &str, object: Value) -> &mut Self {
        self.send(line(kind, &object))
    }

    pub fn bookmark(&mut self, version: u64) -> &mut Self {
        self.event("BOOKMARK", json!({ "metadata": { "resourceVersion": version.to_string() } }))
    }

    pub fn end(&mut self) -> &mut Self {
        self.act(Watcher::handle_end)
    }

    /// Lets the watch end on time, in a cluster where nothing is written.
    pub fn end_on_time(&mut self) -> &mut Self {
        let version = self.watcher.progress().version.to_owned();
        self.end_on_time_at(&version)
    }

    /// Lets the watch end on time. A probe beside it finds the cluster at `version`.
    pub fn end_on_time_at(&mut self, version: &str) -> &mut Self {
        let due = self.now + self.seconds() * 1000;
        self.pass((due - self.now).saturating_sub(4000));
        if self.watcher.probe_ticket().is_some() {
            self.probe_beside(json!({ "resourceVersion": version, "continue": "more" }), &[]);
        }
        self.pass(due - self.now).end()
    }

    /// Answers the probe that is wanted beside the watch.
    pub fn probe_beside(&mut self, metadata: Value, items: &[Value]) -> &mut Self {
        let list = json!({ "metadata": metadata, "items": items }).to_string();
        self.act(|watcher, now| {
            watcher.start_probe(now).expect("no probe is wanted");
            watcher.handle_probe_response(now, with!(Response::default(), status: 200));
            watcher.handle_probe_data(now, list.as_bytes());
            watcher.handle_probe_end(now);
        })
    }

    pub fn cut(&mut self) -> &mut Self {
        self.act(Watcher::handle_failure)
    }

    pub fn refuse(&mut self, code: u16) -> &mut Self {
        self.head(with!(Response::default(), status: code)).send(status(code).to_string()).end()
    }

    pub fn page(&mut self, metadata: Value, items: &[Value]) -> &mut Self {
        self.ok().send(json!({ "kind": "PodList", "metadata": metadata, "items": items }).to_string()).end()
    }

    /// Expects a full list, and answers it in one page.
    #[track_caller]
    pub fn list(&mut self, version: impl ToString, items: &[Value]) -> &mut Self {
        assert_eq!(self.ask_by(Lane::Turn).asked(), "page");
        self.page(json!({ "resourceVersion": version.to_string() }), items)
    }

    /// Expects a check, and answers it for a cluster that holds `items`.
    #[track_caller]
    pub fn check(&mut self, version: u64, items: &[Value]) -> &mut Self {
        let mut metadata = json!({ "resourceVersion": version.to_string() });
        if items.len() > 1 {
            metadata["continue"] = "more".into();
            metadata["remainingItemCount"] = (items.len() - 1).into();
        }
        self.expect("check").page(metadata, &items[..items.len().min(1)])
    }

    /// Expects a list of one object, and answers it for a cluster of `count` objects.
    #[track_caller]
    pub fn probe(&mut self, version: u64, count: u64) -> &mut Self {
        self.ask();
        assert_eq!((self.param("limit"), self.param("resourceVersion")), (Some("1"), None));
        self.page(json!({ "resourceVersion": version.to_string(), "continue": "more", "remainingItemCount": count }), &[])
    }

    /// Expects a watch cache to be asked for its version, and answers.
    #[track_caller]
    pub fn cache_at(&mut self, version: u64) -> &mut Self {
        self.expect("cache").page(json!({ "resourceVersion": version.to_string() }), &[])
    }

    /// Lets a watch end on time, with an event of `version` just before.
    pub fn end_busy(&mut self, version: u64) -> &mut Self {
        self.pass(self.seconds() * 1000).event("MODIFIED", pod("b", version)).end()
    }

    pub fn seconds(&self) -> u64 {
        self.param("timeoutSeconds").unwrap().parse().unwrap()
    }

    pub fn causes(&self) -> Vec<Cause> {
        self.faults.iter().map(|fault| fault.cause).collect()
    }

    pub fn names(&self) -> Vec<&str> {
        self.mirror.objects.values().map(|object| object["metadata"]["name"].as_str().unwrap()).collect()
    }
}
