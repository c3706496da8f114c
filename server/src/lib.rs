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
mod cluster;
mod discovery;
mod form;
mod http;
mod json;
mod kind;
mod kinds;
mod list;
mod object;
mod routes;
mod scale;
mod selector;
mod server;
mod status;
mod store;
mod table;
mod target;
mod time;
mod watch;

pub use http::{BodyId, Flow, Request, Response};
pub use server::{Backup, Config, Server};
pub use status::Failure;
pub use time::Millis;
