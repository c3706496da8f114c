use crate::mirror::Mirror;
use crate::test;
use js_sys::{Array, Uint8Array};
use kubetide::proto::{Query, Settings, Watcher};
use kubetide::store::Store;
use kubetide::web::{self, Commands};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/tests/wasm/host.js")]
extern "C" {
    #[derive(Clone)]
    type ScriptedHost;

    #[wasm_bindgen(constructor)]
    fn new() -> ScriptedHost;
    #[wasm_bindgen(method, getter)]
    fn batches(this: &ScriptedHost) -> Vec<String>;
    #[wasm_bindgen(method, setter)]
    fn set_lane(this: &ScriptedHost, lane: u8);
    #[wasm_bindgen(method)]
    async fn breathe(this: &ScriptedHost);
    /// Waits for that request, and gives its target.
    #[wasm_bindgen(method)]
    async fn until(this: &ScriptedHost, index: u32) -> JsValue;
    #[wasm_bindgen(method)]
    fn answer(this: &ScriptedHost, index: u32, chunks: Array, end: bool);
    #[wasm_bindgen(method)]
    fn reject(this: &ScriptedHost, index: u32, reason: JsValue);
    #[wasm_bindgen(method)]
    fn aborted(this: &ScriptedHost, index: u32) -> bool;
}

fn start(settings: Settings) -> (ScriptedHost, Commands) {
    let host = ScriptedHost::new();
    let query = Query { version: "v1".into(), plural: "pods".into(), kind: "Pod".into(), ..Query::default() };
    let watcher = Watcher::new(query, settings, Store::new(0), String::new(), 0);
    (host.clone(), web::spawn(watcher, host.unchecked_into()))
}

fn first_state(data: &str) -> Vec<u8> {
    let pod = json!({ "metadata": { "name": "a", "resourceVersion": "3" }, "data": data });
    let end = json!({ "metadata": { "resourceVersion": "7", "annotations": { "k8s.io/initial-events-end": "true" } } });
    format!(
        "{}\n{}\n",
        json!({ "type": "ADDED", "object": pod }),
        json!({ "type": "BOOKMARK", "object": end })
    )
    .into()
}

fn chunks(bytes: &[u8], size: usize) -> Array {
    bytes.chunks(size).map(Uint8Array::from).collect()
}

async fn target(host: &ScriptedHost, index: u32) -> String {
    host.until(index).await.as_string().unwrap()
}

#[test]
async fn a_body_in_tiny_or_huge_chunks_is_delivered_and_the_watch_resumes_after_it() {
    for (data, size) in [("é🌊".to_string(), 1), ("é🌊".repeat(100_000), usize::MAX)] {
        let (host, _commands) = start(Settings::default());
        host.until(0).await;
        host.answer(0, chunks(&first_state(&data), size), true);
        assert!(target(&host, 1).await.contains("resourceVersion=7"));
        let mut mirror = Mirror::default();
        host.batches().iter().for_each(|batch| mirror.apply(batch));
        assert_eq!(mirror.objects["/a"]["data"], data);
    }
}

#[test]
async fn a_silent_stream_is_aborted_by_the_timer_and_checked() {
    let (host, _commands) = start(Settings { stale_after: 1500, ..Settings::default() });
    host.until(0).await;
    host.answer(0, chunks(&first_state(""), 64), false);
    assert!(target(&host, 1).await.ends_with("limit=1"));
    assert!(host.aborted(0));
}

#[test]
async fn dropping_the_commands_aborts_the_request() {
    let (host, commands) = start(Settings::default());
    host.until(0).await;
    assert!(!host.aborted(0));
    drop(commands);
    host.breathe().await;
    assert!(host.aborted(0));
}

#[test]
async fn a_rejection_that_is_no_error_and_a_chunk_that_is_no_bytes_are_retried() {
    let (host, _commands) = start(Settings::default());
    host.until(0).await;
    host.reject(0, JsValue::NULL);
    host.until(1).await;
    host.answer(1, Array::of1(&"text".into()), false);
    assert!(target(&host, 2).await.contains("limit=500"));
}

#[test]
async fn a_websocket_that_cannot_even_be_made_falls_back_to_fetch() {
    let (host, _commands) = start(Settings::default());
    host.until(0).await;
    host.set_lane(1);
    host.answer(0, chunks(&first_state(""), 64), true);
    while !host.batches().concat().contains("a WebSocket did not open") {
        host.breathe().await;
    }
    assert!(target(&host, 1).await.contains("watch=1"));
}
