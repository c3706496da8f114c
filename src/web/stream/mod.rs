//! The Rust API. A `Task` drives a watcher over `fetch` and queues its changes; a `Watch` takes them.

mod api;
mod changes;
mod client;
mod config;
mod decode;
mod error;
mod event;
mod explain;
mod fetch;
mod page;
mod store;
mod task;
mod watch;

pub use api::{Api, ApiResource};
pub use client::Client;
pub use config::Config;
pub use error::{Error, ErrorKind};
pub use event::{Event, ObjectRef, Status};
pub use store::Store;
pub use watch::{Watch, watcher};
