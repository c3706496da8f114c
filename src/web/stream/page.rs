//! The clock of the page or Worker, and what has happened to it since the last look.

use crate::proto::{Clock, Millis};
use js_sys::{Array, Date, Reflect};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

/// The longest time between two looks. Timers stand still during sleep, so only a short one notices it.
pub const LOOK_INTERVAL: Millis = 1000;
/// A look that is this late means sleep.
const SLEEP: f64 = 5000.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn monotonic_time() -> f64;

    #[wasm_bindgen(js_namespace = performance, js_name = getEntries)]
    fn timings() -> Array;
}

thread_local! {
    static CLOCK: RefCell<Clock> = RefCell::default();
}

pub fn now() -> Millis {
    CLOCK.with_borrow_mut(|clock| clock.read(Date::now() as i64, monotonic_time() as i64))
}

pub enum PageEvent {
    /// Every connection is suspect.
    Slept,
    NetworkChanged,
    Shown,
}

pub struct Page {
    pub is_hidden: bool,
    is_online: bool,
    wall: f64,
    monotonic: f64,
}

impl Page {
    pub fn look() -> Self {
        Self {
            is_hidden: flag("document", "hidden"),
            is_online: flag("navigator", "onLine"),
            wall: Date::now(),
            monotonic: monotonic_time(),
        }
    }

    pub fn look_again(&mut self) -> Option<PageEvent> {
        let before = std::mem::replace(self, Self::look());
        // A hidden tab's timers are late anyway, so there only a monotonic clock that stood still counts.
        let expected =
            if before.is_hidden { self.monotonic - before.monotonic } else { LOOK_INTERVAL as f64 };
        if self.wall - before.wall - expected > SLEEP {
            Some(PageEvent::Slept)
        } else if self.is_online != before.is_online {
            Some(PageEvent::NetworkChanged)
        } else {
            (before.is_hidden && !self.is_hidden).then_some(PageEvent::Shown)
        }
    }
}

/// Whether the browser has reached the origin of `url` over HTTP/2 or 3. `url` may be a path.
pub fn is_multiplexed(url: &str) -> bool {
    let text = |object: &JsValue, name| property(object, name).as_string().unwrap_or_default();
    let origin = match url.strip_prefix("https://") {
        Some(rest) => format!("https://{}/", rest.split('/').next().unwrap_or_default().to_ascii_lowercase()),
        None if url.starts_with("http://") => return false,
        None => text(&property(&js_sys::global(), "location"), "origin") + "/",
    };
    timings().iter().any(|timing| {
        text(&timing, "name").starts_with(&origin)
            && matches!(text(&timing, "nextHopProtocol").get(..2), Some("h2" | "h3"))
    })
}

/// A Worker has no `document`.
fn flag(global: &str, name: &str) -> bool {
    property(&property(&js_sys::global(), global), name).is_truthy()
}

fn property(object: &JsValue, name: &str) -> JsValue {
    if object.is_object() {
        Reflect::get(object, &name.into()).unwrap_or_default()
    } else {
        JsValue::UNDEFINED
    }
}
