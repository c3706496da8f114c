//! The browser's I/O: the fetch body, WebSocket, timers, and the loop that feeds them to a watcher.

mod body;
mod connection;
mod driver;
mod host;
mod socket;
mod time;

pub use driver::{Command, Commands, spawn};
pub use host::Host;
