//! One request's life: waiting for a lane, then a fetch or a WebSocket. Dropping it ends it.

use super::body::Body;
use super::host::{Host, Reply};
use super::socket::Socket;
use crate::proto::{Lane, Need, Request, Response};
use futures::FutureExt;
use std::task::{Context, Poll, ready};
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use wasm_bindgen_futures::JsFuture;
use web_sys::AbortController;

pub enum Input {
    Lane(Lane),
    Response(Response),
    Data(Vec<u8>),
    End,
    Failure,
}

enum Stage {
    Queued(JsFuture),
    Asking(JsFuture),
    Reading(Body),
    Socket(Socket),
    Broken,
}

pub struct Connection {
    pub ticket: u32,
    host: Host,
    abort: AbortController,
    stage: Stage,
}

impl Connection {
    pub fn new(host: &Host, ticket: u32, need: Need) -> Self {
        let abort = AbortController::new().unwrap_throw();
        let stage = Stage::Queued(host.acquire(need.stream, need.socket, need.list, &abort.signal()).into());
        Self { ticket, host: host.clone(), abort, stage }
    }

    pub fn send(&mut self, lane: Lane, request: &Request) {
        let Request { target, accept, refresh } = request;
        self.stage = match lane {
            Lane::Socket => Socket::open(&self.host.socket_url(target)).map_or(Stage::Broken, Stage::Socket),
            _ => Stage::Asking(self.host.request(target, accept, *refresh, &self.abort.signal()).into()),
        };
    }

    pub fn poll(&mut self, cx: &mut Context) -> Poll<Input> {
        Poll::Ready(match &mut self.stage {
            Stage::Queued(lane) => {
                let lane = ready!(lane.poll_unpin(cx)).ok().and_then(|lane| lane.as_f64());
                self.stage = Stage::Broken;
                Input::Lane(match lane {
                    Some(0.0) => Lane::Stream,
                    Some(1.0) => Lane::Socket,
                    _ => Lane::Turn,
                })
            }
            Stage::Asking(reply) => match ready!(reply.poll_unpin(cx)).map(Reply::unchecked_from_js) {
                Ok(reply) => {
                    self.stage = Stage::Reading(Body::new(reply.reader()));
                    Input::Response(reply.head())
                }
                Err(_) => Input::Failure,
            },
            Stage::Reading(body) => ready!(body.poll(cx)),
            Stage::Socket(socket) => {
                let input = ready!(socket.poll(cx));
                if matches!(input, Input::Response(_)) {
                    self.host.socket_opened();
                }
                input
            }
            Stage::Broken => Input::Failure,
        })
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.abort.abort();
    }
}
