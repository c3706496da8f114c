//! Keeps the connections that a watcher asks for, and passes on what comes of them.

use super::transport::{Connection, Input, Transport};
use crate::proto::{Cache, Millis, Need, Watcher};
use std::task::{Context, Poll, ready};

struct Open<C> {
    ticket: u32,
    connection: C,
    is_sent: bool,
}

pub struct Driver<C, T: Transport> {
    pub watcher: Watcher<C>,
    pub transport: T,
    current: Option<Open<T::Connection>>,
    /// The request for a list's next page. Its answer waits in the browser until it is `current`.
    next_page: Option<Open<T::Connection>>,
    /// The probe beside an open watch.
    probe: Option<Open<T::Connection>>,
}

impl<C: Cache, T: Transport> Driver<C, T> {
    pub fn new(watcher: Watcher<C>, transport: T) -> Self {
        Self { watcher, transport, current: None, next_page: None, probe: None }
    }

    /// Calls a method of the watcher that takes the time, such as `Watcher::handle_timeout`.
    pub fn command(&mut self, command: impl FnOnce(&mut Watcher<C>, Millis)) {
        command(&mut self.watcher, self.transport.now());
        self.follow_tickets();
    }

    /// Handles one input, and gives how many bytes of a body it had. The size of `buffer` bounds the work.
    pub fn poll_step(&mut self, cx: &mut Context, buffer: &mut [u8]) -> Poll<usize> {
        if let Some(next) = self.next_page.as_mut().filter(|next| !next.is_sent)
            && let Poll::Ready(lane) = next.connection.poll_lane(cx)
        {
            next.is_sent = true;
            self.watcher.start_next_page(lane).inspect(|request| next.connection.send(request));
        }
        if self.poll_probe(cx, buffer).is_ready() {
            self.follow_tickets();
            return Poll::Ready(0);
        }
        let Some(open) = &mut self.current else { return Poll::Pending };
        let mut length = 0;
        if open.is_sent {
            let input = ready!(open.connection.poll_input(cx, buffer));
            let now = self.transport.now();
            match input {
                Input::Head(response) => self.watcher.handle_response(now, response),
                Input::Data(filled) => {
                    length = filled.min(buffer.len());
                    self.watcher.handle_data(now, &buffer[..length]);
                }
                Input::End => self.watcher.handle_end(now),
                Input::Failure => self.watcher.handle_failure(now),
            }
        } else {
            let lane = ready!(open.connection.poll_lane(cx));
            open.is_sent = true;
            if let Some(request) = self.watcher.start(self.transport.now(), lane) {
                open.connection.send(&request);
            }
        }
        self.follow_tickets();
        Poll::Ready(length)
    }

    fn poll_probe(&mut self, cx: &mut Context, buffer: &mut [u8]) -> Poll<()> {
        let Some(probe) = &mut self.probe else { return Poll::Pending };
        if !probe.is_sent {
            ready!(probe.connection.poll_lane(cx));
            probe.is_sent = true;
            self.watcher.start_probe(self.transport.now()).inspect(|request| probe.connection.send(request));
            return Poll::Ready(());
        }
        let input = ready!(probe.connection.poll_input(cx, buffer));
        let now = self.transport.now();
        match input {
            Input::Head(response) => self.watcher.handle_probe_response(now, response),
            Input::Data(filled) => self.watcher.handle_probe_data(now, &buffer[..filled.min(buffer.len())]),
            Input::End => self.watcher.handle_probe_end(now),
            Input::Failure => self.watcher.handle_probe_failure(now),
        }
        Poll::Ready(())
    }

    /// Drops the connections that the watcher no longer names, and opens those that it does.
    fn follow_tickets(&mut self) {
        let (ticket, next_ticket) = (self.watcher.ticket(), self.watcher.next_page_ticket());
        if self.current.as_ref().map(|open| open.ticket) != ticket {
            self.current = self.next_page.take().filter(|next| Some(next.ticket) == ticket);
        }
        if let (None, Some(ticket), Some(need)) = (&self.current, ticket, self.watcher.poll_need()) {
            self.current = Some(self.open(ticket, need));
        }
        if let (None, Some(ticket)) = (&self.next_page, next_ticket) {
            self.next_page = Some(self.open(ticket, Need::PAGE));
        }
        let probe_ticket = self.watcher.probe_ticket();
        if self.probe.as_ref().map(|probe| probe.ticket) != probe_ticket {
            self.probe = probe_ticket.map(|ticket| self.open(ticket, Need::default()));
        }
    }

    fn open(&mut self, ticket: u32, need: Need) -> Open<T::Connection> {
        Open { ticket, connection: self.transport.connect(need), is_sent: false }
    }
}
