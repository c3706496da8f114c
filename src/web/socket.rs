//! A WebSocket watch, made to look like a fetch body.

use super::connection::Input;
use crate::proto::Response;
use futures::{SinkExt, StreamExt};
use gloo_net::websocket::futures::WebSocket;
use gloo_net::websocket::{Message, State, WebSocketError};
use std::task::{Context, Poll, ready};

const NORMAL_CLOSURE: u16 = 1000;

pub struct Socket {
    inner: WebSocket,
    open: bool,
}

impl Socket {
    pub fn open(url: &str) -> Option<Self> {
        Some(Self { inner: WebSocket::open(url).ok()?, open: false })
    }

    pub fn poll(&mut self, cx: &mut Context) -> Poll<Input> {
        if !self.open {
            let _ = ready!(self.inner.poll_ready_unpin(cx));
            self.open = matches!(self.inner.state(), State::Open);
            let opened = Input::Response(Response { status: 200, ..Response::default() });
            return Poll::Ready(if self.open { opened } else { Input::Failure });
        }
        let mut line = match ready!(self.inner.poll_next_unpin(cx)) {
            Some(Ok(Message::Text(text))) => text.into_bytes(),
            Some(Ok(Message::Bytes(bytes))) => bytes,
            Some(Err(WebSocketError::ConnectionClose(close))) if close.code == NORMAL_CLOSURE => {
                return Poll::Ready(Input::End);
            }
            _ => return Poll::Ready(Input::Failure),
        };
        // Each message is one event, with or without its line end.
        if line.last() != Some(&b'\n') {
            line.push(b'\n');
        }
        Poll::Ready(Input::Data(line))
    }
}
