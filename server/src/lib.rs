//! An in-memory Kubernetes API server that does no I/O.
//!
//! Requests and the time go in through [`Server::handle`]. A response's body is pulled with
//! [`Server::pull`], so a slow reader costs nothing but its own bounded queue.
//!
//! This crate shares no code with the client, so that one's bug cannot hide the other's.

#[cfg(target_arch = "wasm32")]
mod bindings;
mod bodies;
mod builtin;
mod discovery;
mod form;
mod http;
mod kinds;
mod list;
mod object;
mod routes;
mod selector;
mod server;
mod status;
mod store;
mod table;
mod time;
mod watch;
mod write;

pub use bodies::{BodyId, Flow};
pub use http::{Request, Response};
pub use server::{Backup, Config, Server, StreamingLists};
pub use status::Failure;
pub use time::Millis;
