//! Shows the pods of every namespace in a table, and says when they may be out of date.

use futures_util::StreamExt;
use k8s_openapi::Resource;
use k8s_openapi::api::core::v1::Pod;
use kubetide::{Api, ApiResource, Client, Config, ObjectRef, State, Store, watcher};
use wasm_bindgen::prelude::*;
use web_sys::{Document, Element};

/// The whole table is drawn again after each batch, so it is kept short.
const MAX_ROWS: usize = 500;

#[wasm_bindgen(start)]
fn start() {
    wasm_bindgen_futures::spawn_local(async { show_pods().await.unwrap_throw() });
}

async fn show_pods() -> Result<(), JsValue> {
    let document = web_sys::window().and_then(|window| window.document()).ok_or("there is no page")?;
    let resource = ApiResource::new(Pod::API_VERSION, Pod::URL_PATH_SEGMENT);
    let pods: Api<Pod> = Api::all_with(Client::new(""), &resource);

    let mut store = Store::default();
    let mut batches = watcher(pods, Config::default()).ready_chunks(1000);
    while let Some(events) = batches.next().await {
        store.extend(events);
        draw_status(&document, &store)?;
        draw_rows(&document, &store)?;
    }
    Ok(())
}

fn draw_status(document: &Document, store: &Store<Pod>) -> Result<(), JsValue> {
    let status = store.status();
    let headline = match status.state {
        State::Live if store.len() > MAX_ROWS => {
            format!("Live. Pods: the first {MAX_ROWS} of {}.", store.len())
        }
        State::Live => format!("Live. Pods: {}.", store.len()),
        State::Connecting | State::Syncing if status.error.is_some() => "The pods have not loaded.".into(),
        State::Connecting | State::Syncing => "Loading…".into(),
        State::Stale => "These pods may be out of date.".into(),
        State::Failed => "Stopped.".into(),
    };
    let reason = status.error.as_ref().map(|error| format!(" {error}")).unwrap_or_default();
    let banner = find(document, "status")?;
    banner.set_text_content(Some(&(headline + &reason)));
    banner.set_class_name(if status.state == State::Live { "live" } else { "" });
    Ok(())
}

fn draw_rows(document: &Document, store: &Store<Pod>) -> Result<(), JsValue> {
    let body = find(document, "pods")?;
    body.set_text_content(None);
    for (key, pod) in store.iter().take(MAX_ROWS) {
        let row = document.create_element("tr")?;
        for text in cells(key, pod) {
            let cell = document.create_element("td")?;
            cell.set_text_content(Some(text.unwrap_or_default()));
            row.append_child(&cell)?;
        }
        body.append_child(&row)?;
    }
    Ok(())
}

fn cells<'a>(key: &'a ObjectRef, pod: &'a Pod) -> [Option<&'a str>; 4] {
    let phase = pod.status.as_ref().and_then(|status| status.phase.as_deref());
    let node = pod.spec.as_ref().and_then(|spec| spec.node_name.as_deref());
    [key.namespace.as_deref(), Some(&key.name), phase, node]
}

fn find(document: &Document, id: &str) -> Result<Element, JsValue> {
    document.get_element_by_id(id).ok_or_else(|| format!("the page has no #{id}").into())
}
