//! With bad arguments, or a `fetch` that a page has replaced.

use crate::support::{Reader, claim_protocol, config_maps, replace_fetch, unhandled_rejections};
use futures_util::StreamExt;
use gloo_timers::future::TimeoutFuture;
use kubetide::{Api, ApiResource, Client, Config, Error, ErrorKind, Event, ObjectRef, State, Store};
use serde_json::Value;
use std::time::Duration;
use wasm_bindgen_test::wasm_bindgen_test as test;

fn read(client: Client, config: Config) -> Reader<Value> {
    Reader::new(Api::all_with(client, &config_maps()), config)
}

async fn first_error(fetch: &str, client: Client) -> Error {
    replace_fetch(Some(fetch));
    read(client, Config::default()).until_error().await
}

#[test]
async fn a_fetch_that_misbehaves_is_a_network_error() {
    let before = unhandled_rejections();
    for fetch in [
        "rejects with undefined",
        "rejects with null",
        "rejects with a string",
        "rejects with a bare object",
        "throws",
        "gives no promise",
        "gives no Response",
        "gives a used body",
        "gives text for bytes",
        "breaks its body with a number",
    ] {
        assert_eq!(first_error(fetch, Client::new("")).await.kind, ErrorKind::Network, "{fetch}");
    }
    assert_eq!(first_error("gives a web page", Client::new("")).await.kind, ErrorKind::Protocol);
    TimeoutFuture::new(0).await;
    assert_eq!(unhandled_rejections(), before);
}

#[test]
async fn a_header_that_cannot_be_sent_is_named_but_not_quoted() {
    let client = Client::new("").with_header("Authorization", "Bearer top\nsecret");
    assert!(!format!("{client:?}").contains("secret"));
    let error = first_error("gives a web page", client).await;
    assert_eq!(error.kind, ErrorKind::Unauthorized);
    assert!(!format!("{error:?}").contains("secret"));

    let client = Client::new("").with_header_source(|_| async { Err("no session".into()) });
    let error = first_error("gives a web page", client).await;
    assert_eq!(error.kind, ErrorKind::Unauthorized);
    assert!(error.to_string().contains("no session"));
}

#[test]
async fn a_name_that_would_lead_elsewhere_is_refused() {
    replace_fetch(Some("gives a web page"));
    for (url, namespace, version, plural) in [
        ("", "", "v1", "pods"),
        ("", "..", "v1", "pods"),
        ("", "default", "v1", "Pod"),
        ("", "default", "v1", ""),
        ("", "default", "apps/", "deployments"),
        ("localhost:8001", "default", "v1", "pods"),
        ("https://me:secret@cluster.invalid", "default", "v1", "pods"),
        ("/k8s?token=secret", "default", "v1", "pods"),
    ] {
        let api = Api::namespaced_with(Client::new(url), namespace, &ApiResource::new(version, plural));
        let mut reader = Reader::<Value>::new(api, Config::default());
        let error = reader.until_error().await;
        assert_eq!((reader.store.status().state, error.kind), (State::Failed, ErrorKind::Invalid), "{error}");
        assert!(!error.to_string().contains("secret"));
        assert_eq!(reader.watch.next().await, None);
    }
}

#[test]
async fn a_bound_that_can_never_be_met_is_refused() {
    replace_fetch(Some("gives a web page"));
    let mut reader = read(Client::new(""), Config::default().stale_after(Duration::from_millis(1999)));
    let error = reader.until_error().await;
    assert_eq!((reader.store.status().state, error.kind), (State::Failed, ErrorKind::Invalid));
    assert!(error.to_string().contains("`stale_after` must be at least 2 s"), "{error}");
}

#[test]
async fn no_watch_takes_turns_once_the_browser_says_that_it_uses_http2() {
    let origin = "https://cluster.invalid";
    for (claimed, protocol, turns) in
        [(origin, "h2", 0), (origin, "http/1.1", 2), ("https://other.invalid", "h2", 2)]
    {
        let (urls, client) = (claim_protocol(claimed, protocol), Client::new(&format!("{origin}/k8s")));
        let _readers: Vec<_> = (0..5).map(|_| read(client.clone(), Config::default())).collect();
        while urls.length() < 10 {
            TimeoutFuture::new(10).await;
        }
        let is_turn = |url: &String| url.contains("timeoutSeconds=1&");
        assert_eq!(urls.iter().take(10).filter_map(|url| url.as_string()).filter(is_turn).count(), turns);
    }
}

#[test]
async fn a_server_that_is_still_loading_a_kind_is_not_called_overloaded() {
    let text = first_error("is loading its cache", Client::new("")).await.to_string();
    assert!(text.contains("still loading") && !text.contains("overloaded"), "{text}");
}

#[test]
async fn a_huge_chunk_is_read_in_pieces_and_within_the_limits() {
    replace_fetch(Some("gives one huge chunk"));
    let mut reader = read(Client::new(""), Config::default());
    reader.until_state(State::Live).await;
    assert_eq!(reader.store.len(), 1000);
    for config in [Config::default().max_objects(999), Config::default().max_object_bytes(500)] {
        assert_eq!(read(Client::new(""), config).until_error().await.kind, ErrorKind::Limit);
    }
}

#[test]
fn a_store_shows_only_its_first_list_as_it_arrives() {
    let listed = |name| Event::InitApply(ObjectRef::new(name), ());
    let mut store = Store::default();
    store.extend([Event::Init, listed("a")]);
    assert_eq!((store.len(), store.is_ready()), (1, false));
    // It broke off, and begins again.
    store.extend([Event::Init, listed("b")]);
    assert_eq!(crate::support::names(&store), ["a"]);
    store.extend([Event::Init, Event::InitDone]);
    assert_eq!((store.len(), store.is_ready()), (0, true));
    store.extend([Event::Init, listed("c")]);
    assert!(store.is_empty());
    store.extend([listed("d"), Event::InitDone]);
    assert_eq!(crate::support::names(&store), ["c", "d"]);
}
