//! What a driver needs of the world: a clock, and a way to make requests.

use crate::proto::{Lane, Millis, Need, Request, Response};
use std::task::{Context, Poll};

pub trait Transport {
    type Connection: Connection;

    fn now(&mut self) -> Millis;

    /// Begins to wait for a lane that meets `need`.
    fn connect(&mut self, need: Need) -> Self::Connection;
}

/// One request: `poll_lane` until it is ready, `send` once, then `poll_input`. Dropping it ends the
/// request and frees the lane.
pub trait Connection {
    fn poll_lane(&mut self, cx: &mut Context) -> Poll<Lane>;

    fn send(&mut self, request: &Request);

    /// The bytes of `Input::Data` are put at the start of `buffer`.
    fn poll_input(&mut self, cx: &mut Context, buffer: &mut [u8]) -> Poll<Input>;
}

pub enum Input {
    Head(Response),
    /// This many bytes of the body.
    Data(usize),
    End,
    Failure,
}
