use futures_util::StreamExt;
use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use kubetide::{Api, ApiResource, Client, Config, Error, Event, State, Store, Watch, watcher};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::fmt::Debug;
use wasm_bindgen::prelude::*;

const PATIENCE_MS: u32 = 60_000;

#[wasm_bindgen(module = "/tests/stream/support.js")]
extern "C" {
    #[wasm_bindgen(js_name = gatewayUrl)]
    async fn gateway_url() -> JsValue;
    #[wasm_bindgen(catch, js_name = control)]
    async fn send_control(json: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = replaceFetch)]
    pub fn replace_fetch(name: Option<&str>);
    #[wasm_bindgen(js_name = claimProtocol)]
    pub fn claim_protocol(origin: &str, protocol: &str) -> js_sys::Array;
    #[wasm_bindgen(js_name = skipTime)]
    pub fn skip_time(ms: u32);
    #[wasm_bindgen(js_name = unhandledRejections)]
    pub fn unhandled_rejections() -> u32;
}

/// `call` is the name of a control in gateway.js, then its arguments.
pub async fn control(call: Value) -> Value {
    serde_json::from_str(&send_control(&call.to_string()).await.unwrap().as_string().unwrap()).unwrap()
}

pub async fn client() -> Client {
    replace_fetch(None);
    Client::new(&gateway_url().await.as_string().unwrap())
}

pub fn config_maps() -> ApiResource {
    ApiResource::new("v1", "configmaps")
}

/// A namespace of one test's own. Writes go straight to the API server.
pub struct Namespace(pub String);

impl Namespace {
    pub async fn new() -> Self {
        let body = json!({ "metadata": { "generateName": "test-" } });
        let made = control(json!(["request", "POST", "/api/v1/namespaces", body])).await;
        Self(made["metadata"]["name"].as_str().unwrap().into())
    }

    pub async fn write(&self, method: &str, path: &str, body: Value) -> Value {
        control(json!(["request", method, format!("/api/v1/namespaces/{}/{path}", self.0), body])).await
    }

    pub async fn create(&self, name: &str, data: Value) -> Value {
        self.write("POST", "configmaps", json!({ "metadata": { "name": name }, "data": data })).await
    }

    pub async fn patch(&self, name: &str, data: Value) -> Value {
        self.write("PATCH", &format!("configmaps/{name}"), json!({ "data": data })).await
    }

    pub async fn delete(&self, name: &str) {
        self.write("DELETE", &format!("configmaps/{name}"), json!({})).await;
    }

    pub fn api<K>(&self, client: Client) -> Api<K> {
        Api::namespaced_with(client, &self.0, &config_maps())
    }

    /// What the gateway has been asked about it.
    pub async fn requests(&self) -> Vec<Value> {
        serde_json::from_value(control(json!(["requests", self.0])).await).unwrap()
    }

    pub async fn until_open_requests(&self, count: usize) {
        for _ in 0..PATIENCE_MS / 50 {
            if self.requests().await.iter().filter(|request| request["open"] == true).count() == count {
                return;
            }
            TimeoutFuture::new(50).await;
        }
        panic!("there were never {count} open requests: {:?}", self.requests().await);
    }
}

/// A watch, its store, and every event so far.
pub struct Reader<K> {
    pub watch: Watch<K>,
    pub store: Store<K>,
    pub events: Vec<Event<K>>,
}

impl<K: DeserializeOwned + Clone + Debug + 'static> Reader<K> {
    pub fn new(api: Api<K>, config: Config) -> Self {
        Self { watch: watcher(api, config), store: Store::default(), events: Vec::new() }
    }

    /// Takes events until `is_done`, which sees the store after each.
    pub async fn until(&mut self, mut is_done: impl FnMut(&Store<K>) -> bool) {
        let mut timeout = TimeoutFuture::new(PATIENCE_MS);
        while !is_done(&self.store) {
            let Either::Left((Some(event), _)) = select(self.watch.next(), &mut timeout).await else {
                panic!("it ended or timed out, after {:?}", self.events.rchunks(10).next());
            };
            self.events.push(event.clone());
            self.store.apply_watcher_event(event);
        }
    }

    pub async fn until_state(&mut self, state: State) {
        self.until(|store| store.status().state == state).await;
    }

    pub async fn until_error(&mut self) -> Error {
        self.until(|store| store.status().error.is_some()).await;
        self.store.status().error.clone().unwrap()
    }

    pub fn was_ever_live(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Status(status) if status.state == State::Live))
    }
}

pub fn names<K>(store: &Store<K>) -> Vec<&str> {
    store.iter().map(|(key, _)| &*key.name).collect()
}
