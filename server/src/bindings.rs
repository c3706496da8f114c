//! The wasm surface. It is private to `server/testing/engine.ts`.

use crate::http::{BodyId, Flow, Request};
use crate::server::{self, Config};
use crate::time::Millis;
use std::cell::Cell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Server(server::Server);

#[wasm_bindgen]
impl Server {
    #[wasm_bindgen(constructor)]
    pub fn new(seed: f64, history: usize) -> Self {
        Self(server::Server::new(Config { seed: seed.to_bits(), history, ..Config::default() }))
    }

    /// Returns the response's head, as JSON.
    pub fn handle(
        &mut self,
        method: &str,
        target: &str,
        accept: &str,
        content_type: &str,
        body: &[u8],
        now: f64,
    ) -> String {
        let head = self.0.handle(&Request { method, target, accept, content_type, body }, now as Millis);
        let head = serde_json::json!({
            "status": head.status, "contentType": head.content_type, "retryAfter": head.retry_after,
            "isWatch": head.is_watch, "body": head.body,
        });
        head.to_string()
    }

    /// The next chunk: empty while a watch waits, and `undefined` after the last.
    pub fn pull(&mut self, body: BodyId, now: f64) -> Option<Vec<u8>> {
        let mut chunk = String::new();
        let flow = self.0.pull(body, &mut chunk, now as Millis);
        (flow != Flow::End || !chunk.is_empty()).then(|| chunk.into_bytes())
    }

    pub fn disconnect(&mut self, body: BodyId) {
        self.0.disconnect(body);
    }

    #[wasm_bindgen(js_name = takeWoken)]
    pub fn take_woken(&mut self) -> Vec<u32> {
        self.0.take_woken()
    }

    pub fn deadline(&self) -> Option<f64> {
        self.0.deadline().map(|deadline| deadline as f64)
    }

    pub fn tick(&mut self, now: f64) {
        self.0.tick(now as Millis);
    }

    pub fn apply(&mut self, json: &str, now: f64) -> Result<String, JsError> {
        grow_ahead();
        Ok(self.0.apply(serde_json::from_str(json)?, now as Millis)?)
    }

    pub fn get(&self, json: &str) -> Result<Option<String>, JsError> {
        Ok(self.0.get(&serde_json::from_str(json)?)?)
    }

    #[wasm_bindgen(js_name = recordChanges)]
    pub fn record_changes(&mut self) {
        self.0.record_changes();
    }

    /// Each change as `resource/namespace/name`, or as `resource/name` for a cluster-wide kind.
    #[wasm_bindgen(js_name = takeChanges)]
    pub fn take_changes(&mut self) -> Vec<String> {
        self.0.take_changes().iter().map(|(resource, key)| format!("{resource}/{key}")).collect()
    }

    pub fn remove(&mut self, json: &str) -> Result<bool, JsError> {
        Ok(self.0.remove(&serde_json::from_str(json)?)?)
    }

    pub fn bookmark(&mut self) {
        self.0.bookmark();
    }

    pub fn compact(&mut self) {
        self.0.compact();
    }
}

/// Once the memory has had to grow, grows it by a further quarter.
///
/// The allocator asks for one page at a time, and V8 answers each request with garbage collection, which
/// makes filling a large cluster take quadratic time.
fn grow_ahead() {
    const PAGE_BYTES: usize = 64 << 10;
    thread_local!(static PAGES: Cell<usize> = const { Cell::new(0) });
    let pages = core::arch::wasm32::memory_size::<0>;
    if pages() != PAGES.get() {
        let mut room = Vec::<u8>::new();
        let _ = room.try_reserve_exact(pages() / 4 * PAGE_BYTES);
        drop(std::hint::black_box(room));
        PAGES.set(pages());
    }
}
