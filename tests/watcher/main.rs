//! Stories of one watcher and a scripted server, on a fake clock.
#![cfg(not(target_arch = "wasm32"))]

#[macro_use]
#[path = "../common/with.rs"]
mod with;

#[path = "../common/mirror.rs"]
mod mirror;

mod backlog;
mod checking;
mod confirming;
mod custom;
mod dialects;
mod failures;
mod lanes;
mod lateness;
mod listing;
mod liveness;
mod pacing;
mod paging;
mod polling;
mod story;
mod streams;
mod tables;
mod taking_over;
