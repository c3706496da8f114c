//! What the library lends to one watcher: requests, a timer, and an ear for its status.

use super::interface::{Buffer, Text, interface, names};
use crate::proto::{Cause, Clock, Lane, Millis, Need, Request, Response, State};
use crate::web::{Connection, Input, Transport};
use std::cell::RefCell;
use std::rc::Rc;
use std::task::{Context, Poll};
use wasm_bindgen::prelude::*;

names! {
    LaneName {
        Stream = "stream",
        Socket = "socket",
        Turn = "turn",
    }
}

names! {
    InputName {
        Head = "head",
        Data = "data",
        End = "end",
        Failure = "failure",
    }
}

names! {
    StateName for State {
        Connecting = "connecting",
        Syncing = "syncing",
        Live = "live",
        Stale = "stale",
        Failed = "failed",
    }
}

names! {
    CauseName for Cause {
        Network = "network",
        NoAnswer = "no-answer",
        Silence = "silence",
        Api = "api",
        Gateway = "gateway",
        Redirect = "redirect",
        WebPage = "web-page",
        CutShort = "cut-short",
        Unreadable = "unreadable",
        TooLarge = "too-large",
        TooDeep = "too-deep",
        TooMany = "too-many",
        Behind = "behind",
        ListExpired = "list-expired",
        EndlessList = "endless-list",
    }
}

interface! {
    /// Whenever a request has something new, or the timer fires, the library calls `Core::poll`.
    Host "Host" {
        ;
        fn connect(stream: bool, socket: bool, list: bool) -> HostRequest;
        /// Replaces the timer. With no delay there is none.
        fn alarm(delay: Option<f64>);
        fn note(what: Text, detail: Text);
        fn fault(cause: CauseName, status: u16, detail: Text, retrying: bool);
        /// Comes before each batch. The times are on the core's own clock.
        fn status(
            state: StateName,
            attempt: u32,
            loaded: u32,
            version: Text,
            polls: bool,
            more: bool,
            reconnects: bool,
            now: f64,
            retry: Option<f64>,
            contact: Option<f64>
        );
    }
}

interface! {
    HostRequest "HostRequest" {
        /// Missing until one is granted.
        get lane as lane: Option<LaneName>;
        /// Good after the input "head".
        get head as head: Head;
        ;
        fn send(target: Text, accept: Text, uncompressed: bool);
        /// Takes the next input, except for "data", which `read` takes.
        fn next() -> Option<InputName>;
        fn read(buffer: Buffer) -> u32;
        fn close();
    }
}

interface! {
    Head "Head" {
        get status as status: u16;
        get html as html: bool;
        get redirect as redirect: bool;
        get audited as audited: bool;
        get compressed as compressed: bool;
        /// 0 if there is none.
        get retry_after as retryAfterMs: f64;
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date, js_name = now)]
    fn wall_time() -> f64;

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn monotonic_time() -> f64;
}

/// The clock starts here, so that a core can be told of times before it was made.
const FIRST_TIME: Millis = 1 << 32;

pub fn read_clock(clock: &RefCell<Clock>) -> Millis {
    FIRST_TIME + clock.borrow_mut().read(wall_time() as i64, monotonic_time() as i64)
}

pub struct HostTransport {
    pub host: Host,
    pub clock: Rc<RefCell<Clock>>,
}

impl Transport for HostTransport {
    type Connection = HostConnection;

    fn now(&mut self) -> Millis {
        read_clock(&self.clock)
    }

    fn connect(&mut self, need: Need) -> HostConnection {
        HostConnection(self.host.connect(need.stream, need.socket, need.list))
    }
}

/// It needs no waker, since the library polls by itself.
pub struct HostConnection(HostRequest);

impl Connection for HostConnection {
    fn poll_lane(&mut self, _: &mut Context) -> Poll<Lane> {
        match self.0.lane() {
            None => Poll::Pending,
            Some(LaneName::Stream) => Poll::Ready(Lane::Stream),
            Some(LaneName::Socket) => Poll::Ready(Lane::Socket),
            Some(_) => Poll::Ready(Lane::Turn),
        }
    }

    fn send(&mut self, request: &Request) {
        self.0.send(&request.target, request.accept, request.uncompressed);
    }

    fn poll_input(&mut self, _: &mut Context, buffer: &mut [u8]) -> Poll<Input> {
        Poll::Ready(match self.0.next() {
            None => return Poll::Pending,
            Some(InputName::Head) => {
                let head = self.0.head();
                let response = Response {
                    status: head.status(),
                    html: head.html(),
                    redirect: head.redirect(),
                    audited: head.audited(),
                    compressed: head.compressed(),
                    retry_after: Some(head.retry_after() as u64).filter(|&delay| delay > 0),
                };
                Input::Head(response)
            }
            Some(InputName::Data) => Input::Data(self.0.read(buffer) as usize),
            Some(InputName::End) => Input::End,
            Some(_) => Input::Failure,
        })
    }
}

impl Drop for HostConnection {
    fn drop(&mut self) {
        self.0.close();
    }
}
