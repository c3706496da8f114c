//! The browser's clocks and timer.

use crate::proto::{Clock, Millis};
use wasm_bindgen::prelude::*;

/// A longer delay would overflow `setTimeout` and fire at once.
const MAX_DELAY: Millis = i32::MAX as Millis;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub fn monotonic() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Closure<dyn FnMut()>, delay: u32) -> JsValue;

    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(timer: &JsValue);
}

pub fn read(clock: &mut Clock) -> Millis {
    clock.read(js_sys::Date::now() as i64, monotonic() as i64)
}

pub struct Alarm {
    ring: Closure<dyn FnMut()>,
    set: Option<(Millis, JsValue)>,
}

impl Alarm {
    pub fn new(ring: impl FnMut() + 'static) -> Self {
        Self { ring: Closure::new(ring), set: None }
    }

    /// Rings no later than `deadline`. Each chunk moves the deadline on, and ringing early is
    /// harmless, so the timer is only ever brought forward.
    pub fn ring_by(&mut self, deadline: Option<Millis>, now: Millis) {
        let Some(deadline) = deadline else {
            return self.clear();
        };
        if self.set.as_ref().is_none_or(|(time, _)| deadline < *time) {
            self.clear();
            let delay = deadline.saturating_sub(now).min(MAX_DELAY);
            self.set = Some((deadline, set_timeout(&self.ring, delay as u32)));
        }
    }

    pub fn clear(&mut self) {
        if let Some((_, timer)) = self.set.take() {
            clear_timeout(&timer);
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.clear();
    }
}
