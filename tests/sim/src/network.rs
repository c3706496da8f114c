//! One connection between the client and the server, and what the network does to it.

use crate::Time;
use crate::cluster::EPOCH;
use crate::link::Link;
use crate::servers::Lens;
use crate::setup::{Proxy, Setup};
use fastrand::Rng;
use kubetide::proto::{Lane, Request, Response};
use kubetide_server::{BodyId, Flow, Server};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

/// The slowest replay from etcd that the manual allows, in revisions.
pub const REPLAYED_EACH_MS: u64 = 2;
const PACKET_BYTES: usize = 1400;
const WEB_PAGE: &str = "<html>\n<body>Please sign in</body>\n</html>\n";

/// What reaches the client.
pub enum Input {
    Lane(Lane),
    Head(Response),
    Data(Vec<u8>),
    End,
    Failure,
}

/// What answers in the server's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Unreachable,
    Blackhole,
    /// A `Status` with this code, and a `Retry-After`.
    Status(u16, Option<Time>),
    /// The same, for what the request could do without.
    RefusedWay(u16),
    WebPage(u16),
    Redirect,
    /// 200, and then the body ends at once.
    Empty,
}

/// What happens to the next bytes that the server sends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    Cut,
    Close,
    HalfOpen,
    Garble,
}

pub struct Arrival {
    pub at: Time,
    pub sent: Time,
    pub input: Input,
}

pub struct Connection {
    pub ticket: u32,
    pub lane: Lane,
    pub request: Option<Request>,
    /// When the request will get to the server.
    pub reaches_at: Option<Time>,
    /// When a watch ought to end, by the server's clock.
    pub ends_at: Option<Time>,
    /// The server replays the watch from etcd: from which version, and since when.
    pub replay: Option<(u64, Time)>,
    /// The server itself ended the watch, at its timeout.
    pub timed_out: bool,
    /// Which API server answers it, and under which schema.
    pub server: usize,
    pub schema: u32,
    pub obstacle: Option<Obstacle>,
    /// The client has been told of a failure that calls for a wait.
    pub is_refused: bool,
    pub damage: Option<Damage>,
    /// Nothing more arrives before this.
    pub delayed_until: Time,
    /// The least time between two arrivals.
    pub trickle: Time,
    pub inbox: VecDeque<Arrival>,
    body: Option<BodyId>,
    /// What a proxy is keeping back.
    held: Vec<(Time, Input)>,
    proxy: Proxy,
    drops_close_frame: bool,
    link: Rc<RefCell<Link>>,
    /// The watch will end before its next event can be written.
    is_backed_up: bool,
    /// Its server was cut off when an event was due, so it gets no more.
    has_missed: bool,
    latency: Time,
    /// Nothing more will be sent.
    is_over: bool,
}

impl Connection {
    /// It starts in the queue for a lane.
    pub fn new(ticket: u32, lane: Lane, granted_at: Time, setup: &Setup, link: Rc<RefCell<Link>>) -> Self {
        Self {
            ticket,
            lane,
            request: None,
            reaches_at: None,
            ends_at: None,
            replay: None,
            timed_out: false,
            server: 0,
            schema: 0,
            obstacle: None,
            is_refused: false,
            damage: None,
            delayed_until: 0,
            trickle: 0,
            inbox: [Arrival { at: granted_at, sent: granted_at, input: Input::Lane(lane) }].into(),
            body: None,
            held: Vec::new(),
            proxy: if lane == Lane::Socket { Proxy::Transparent } else { setup.proxy },
            drops_close_frame: lane == Lane::Socket && setup.drops_close_frames,
            link,
            is_backed_up: false,
            has_missed: false,
            latency: setup.latency,
            is_over: false,
        }
    }

    pub fn asks(&self, part: &str) -> bool {
        self.request.as_ref().is_some_and(|request| request.target.contains(part))
    }

    pub fn parameter(&self, name: &str) -> Option<u64> {
        let mut parts = self.request.as_ref()?.target.split(['?', '&']);
        parts.find_map(|part| part.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
    }

    /// A list of one object: a check after a break, or a probe of the server's version.
    pub fn is_small_list(&self) -> bool {
        self.parameter("limit") == Some(1)
    }

    /// A list that a watch cache answers by itself.
    pub fn is_cache_probe(&self) -> bool {
        self.parameter("resourceVersion") == Some(0)
    }

    pub fn answer_from_cache(&mut self, version: u64, rng: &mut Rng, now: Time) {
        self.send_head(with!(Response::default(), status: 200), rng, now);
        let list = format!(r#"{{"metadata":{{"resourceVersion":"{version}"}},"items":[]}}"#);
        self.send_body(list.as_bytes(), rng, now);
        self.finish(Some(Input::End), rng, now);
    }

    pub fn next_arrival(&self) -> Option<Time> {
        self.inbox.front().map(|arrival| arrival.at.max(self.delayed_until))
    }

    pub fn ask_server(&mut self, server: &mut Server, page_size: u32, lens: Lens, rng: &mut Rng, now: Time) {
        let Some(Request { target, accept, .. }) = &self.request else { return };
        let mut target = target.clone();
        if !self.is_small_list() && self.asks("&limit=") {
            // The first of two parameters counts.
            target = target.replacen('?', &format!("?limit={page_size}&"), 1);
        }
        let accept = if self.lane == Lane::Socket { "" } else { accept };
        let request =
            kubetide_server::Request { method: "GET", target: &target, accept, ..Default::default() };
        let head = server.handle(&request, EPOCH + now);
        self.ends_at =
            self.parameter("timeoutSeconds").filter(|_| head.is_watch).map(|seconds| now + seconds * 1000);
        self.body = Some(head.body);
        let retry_after = head.retry_after.map(|seconds| Time::from(seconds) * 1000);
        self.send_head(with!(Response::default(), status: head.status, retry_after: retry_after), rng, now);
        self.pump(server, lens, rng, now);
    }

    pub fn meet(&mut self, obstacle: Obstacle, rng: &mut Rng, now: Time) {
        self.obstacle = Some(obstacle);
        let plain = with!(Response::default(), status: 200);
        let (head, body) = match obstacle {
            Obstacle::Unreachable => return self.finish(Some(Input::Failure), rng, now),
            Obstacle::Blackhole => return self.finish(None, rng, now),
            Obstacle::Status(status, retry_after) => {
                (with!(plain, status: status, retry_after: retry_after), status_json(status))
            }
            Obstacle::RefusedWay(status) => (with!(plain, status: status), status_json(status)),
            Obstacle::WebPage(status) => (with!(plain, status: status, html: true), WEB_PAGE.into()),
            Obstacle::Redirect => (with!(plain, html: true, redirect: true), WEB_PAGE.into()),
            Obstacle::Empty => (plain, String::new()),
        };
        self.send_head(head, rng, now);
        self.send_body(body.as_bytes(), rng, now);
        self.finish(Some(Input::End), rng, now);
    }

    /// Carries what the server has ready.
    pub fn pump(&mut self, server: &mut Server, lens: Lens, rng: &mut Rng, now: Time) {
        let Some(body) = self.body.filter(|_| !self.is_over) else { return };
        let is_due = self.ends_at.is_some_and(|end| now >= end);
        let mut text = String::new();
        let mut flow = Flow::More;
        while flow == Flow::More {
            flow = server.pull(body, &mut text, EPOCH + now);
        }
        let text = text.replace(r#""schema":"default""#, &format!(r#""schema":"{}""#, self.schema));
        let mut bytes =
            if self.ends_at.is_some() { self.seen_through(lens, &text) } else { text }.into_bytes();
        match self.damage.take_if(|_| !bytes.is_empty()) {
            // Neither JSON nor a string can hold this byte.
            Some(Damage::Garble) => bytes.insert(rng.usize(..bytes.len()), 1),
            Some(damage) => {
                self.send_body(&bytes[..rng.usize(..=bytes.len())], rng, now);
                return self.suffer(damage, rng, now);
            }
            None => {}
        }
        self.send_body(&bytes, rng, now);
        if flow == Flow::End {
            self.timed_out = is_due;
            self.finish(Some(if self.drops_close_frame { Input::Failure } else { Input::End }), rng, now);
        }
    }

    /// The lines of a watch, as a server sends them whose watch cache may be behind the store.
    fn seen_through(&mut self, lens: Lens, lines: &str) -> String {
        let mut seen = String::new();
        for line in lines.split_inclusive('\n') {
            let version = version_in(line.as_bytes()).unwrap_or(0);
            if !line.starts_with(r#"{"type":"BOOKMARK""#) {
                self.has_missed |= lens.frozen_at.is_some_and(|frozen| version > frozen);
                seen += if self.has_missed { "" } else { line };
            } else if !self.has_missed && Some(lens.cache_version) > self.parameter("resourceVersion") {
                seen += &line.replace(
                    &format!(r#"Version":"{version}""#),
                    &format!(r#"Version":"{}""#, lens.cache_version),
                );
            }
        }
        seen
    }

    pub fn suffer(&mut self, damage: Damage, rng: &mut Rng, now: Time) {
        match damage {
            _ if self.request.is_none() => self.damage = Some(damage),
            Damage::Garble => self.damage = Some(damage),
            Damage::Cut => self.finish(Some(Input::Failure), rng, now),
            // Before the head, there is no response to end.
            Damage::Close if self.reaches_at.is_some() => self.finish(Some(Input::Failure), rng, now),
            Damage::Close => self.finish(Some(Input::End), rng, now),
            Damage::HalfOpen => self.finish(None, rng, now),
        }
    }

    /// Puts a line of the server's own between the events of an open watch.
    pub fn interject(&mut self, line: &str, rng: &mut Rng, now: Time) {
        if self.ends_at.is_some() {
            self.send_body(line.as_bytes(), rng, now);
        }
    }

    pub fn hang_up(self, server: &mut Server, now: Time) {
        if !self.inbox.is_empty() {
            self.link.borrow_mut().cancel(now);
        }
        self.body.into_iter().for_each(|body| server.disconnect(body));
    }

    fn send_head(&mut self, head: Response, rng: &mut Rng, now: Time) {
        if self.lane == Lane::Socket && (head.status != 200 || head.html) {
            // A browser does not say why a WebSocket failed.
            return self.finish(Some(Input::Failure), rng, now);
        }
        self.send(Input::Head(head), rng, now);
    }

    /// A server ends a watch at its timeout, whatever it has not been able to write by then.
    fn send_body(&mut self, bytes: &[u8], rng: &mut Rng, now: Time) {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            let now = self.replayed_at(line).unwrap_or(0).max(now);
            self.is_backed_up |= self.ends_at.is_some_and(|end| self.link.borrow().has_room_at(now) > end);
            match self.lane {
                _ if self.is_backed_up => return,
                // A message arrives whole or not at all.
                Lane::Socket if line.ends_with(b"\n") => self.send(Input::Data(line.into()), rng, now),
                Lane::Socket => {}
                _ => line.chunks(PACKET_BYTES).for_each(|packet| self.send_in_pieces(packet, rng, now)),
            }
        }
    }

    /// When a replay from etcd gets to the event in `line`.
    fn replayed_at(&self, line: &[u8]) -> Option<Time> {
        let (from, since) = self.replay?;
        Some(since + version_in(line)?.saturating_sub(from) / REPLAYED_EACH_MS)
    }

    fn send_in_pieces(&mut self, mut bytes: &[u8], rng: &mut Rng, now: Time) {
        while !bytes.is_empty() {
            let (chunk, rest) =
                bytes.split_at(if rng.u8(..3) == 0 { rng.usize(1..=bytes.len()) } else { bytes.len() });
            self.send(Input::Data(chunk.into()), rng, now);
            bytes = rest;
        }
    }

    fn finish(&mut self, last: Option<Input>, rng: &mut Rng, now: Time) {
        last.into_iter().for_each(|input| self.send(input, rng, now));
        (self.is_over, self.reaches_at) = (true, None);
    }

    fn send(&mut self, input: Input, rng: &mut Rng, now: Time) {
        if self.is_over {
            return;
        }
        let holds = match input {
            Input::Head(_) => self.proxy != Proxy::Transparent,
            Input::Data(_) => self.proxy == Proxy::Buffers,
            _ => false,
        };
        let crossed =
            self.link.borrow_mut().carry(if let Input::Data(bytes) = &input { bytes.len() } else { 0 }, now);
        self.held.push((now, input));
        if !holds {
            let at = crossed + rng.u64(1..=self.latency);
            self.inbox.extend(self.held.drain(..).map(|(sent, input)| Arrival { at, sent, input }));
        }
    }
}

fn version_in(line: &[u8]) -> Option<u64> {
    str::from_utf8(line).ok()?.split_once(r#""resourceVersion":""#)?.1.split('"').next()?.parse().ok()
}

pub fn status_json(code: u16) -> String {
    format!(r#"{{"kind":"Status","apiVersion":"v1","status":"Failure","message":"injected","code":{code}}}"#)
}
