//! Kubernetes list+watch for the browser: what the page shows is what the cluster holds, or the
//! page says that it is not.
//!
//! [`watcher()`] gives a stream of typed changes and statuses, in a page or a Worker. It recovers
//! from broken connections, restarts and expired versions by itself. A [`Store`] keeps what the
//! stream has said. Build for `wasm32-unknown-unknown`: other targets compile, but have no `fetch`.
//!
//! ```no_run
//! use futures_util::StreamExt;
//! use kubetide::{Api, ApiResource, Client, Config, Store, watcher};
//! # type Pod = serde_json::Value;
//!
//! async fn show_pods(draw: impl Fn(&Store<Pod>)) {
//!     let pods = Api::all_with(Client::new(""), &ApiResource::new("v1", "pods"));
//!     let mut batches = watcher(pods, Config::default()).ready_chunks(1000);
//!     let mut store = Store::default();
//!     while let Some(events) = batches.next().await {
//!         store.extend(events);
//!         draw(&store);
//!     }
//! }
//! ```
//!
//! [`proto`] is the same protocol with no I/O. It is all that is left without the default feature,
//! `stream`.

// Imports run one way: `bindings → web → store → proto`.
pub mod proto;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod web;

#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
mod bindings;

#[doc(inline)]
pub use proto::State;
#[cfg(feature = "stream")]
#[doc(inline)]
pub use web::stream::{
    Api, ApiResource, Client, Config, Error, ErrorKind, Event, ObjectRef, Status, Store, Watch, watcher,
};
