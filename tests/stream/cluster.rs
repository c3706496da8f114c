//! Against the real kube-apiserver.

use crate::support::{Namespace, Reader, client, control, names, skip_time};
use futures_util::StreamExt;
use kubetide::{Api, ApiResource, Config, ErrorKind, Event, ObjectRef, State, Store};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;
use wasm_bindgen_test::wasm_bindgen_test as test;

/// A type with no metadata, which only some ConfigMaps fit.
#[derive(Clone, Debug, Deserialize, PartialEq)]
struct Light {
    data: LightData,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
struct LightData {
    colour: Colour,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
enum Colour {
    Red,
    Green,
}

fn colour(name: &str) -> Value {
    json!({ "colour": name })
}

#[test]
async fn gives_each_object_as_the_server_holds_it() {
    let space = Namespace::new().await;
    let key = |name| ObjectRef::new(name).within(&space.0);
    let first = space.create("a", json!({ "text": "naïve \"✓\" \u{1F30A}\n", "name": "" })).await;
    let mut reader = Reader::<Value>::new(space.api(client().await), Config::default().managed_fields());
    reader.until_state(State::Live).await;
    reader.events.retain(|event| !matches!(event, Event::Status(_)));
    assert_eq!(reader.events, [Event::Init, Event::InitApply(key("a"), first), Event::InitDone]);

    reader.events.clear();
    let added = space.create("b", colour("Red")).await;
    let changed = space.patch("a", colour("Green")).await;
    space.delete("b").await;
    reader.until(|store| store.len() == 2).await;
    reader.until(|store| store.len() == 1).await;
    let last = reader.events.pop();
    assert_eq!(reader.events, [Event::Apply(key("b"), added), Event::Apply(key("a"), changed.clone())]);
    assert!(
        matches!(last, Some(Event::Delete(name, Some(b))) if name == key("b") && b["data"] == colour("Red"))
    );
    assert_eq!(reader.store.get(&key("a")), Some(&changed));
}

#[test]
async fn follows_selectors_in_every_namespace() {
    let space = Namespace::new().await;
    let body = |name| json!({ "metadata": { "name": name, "labels": { "test": space.0 } } });
    space.write("POST", "configmaps", body("a")).await;
    space.write("POST", "configmaps", body("b")).await;
    space.create("c", json!({})).await;
    let api = Api::all_with(client().await, &crate::support::config_maps());
    let config = Config::default().labels(&format!("test in ({})", space.0)).fields("metadata.name!=b");
    let mut reader = Reader::<Value>::new(api, config);
    reader.until_state(State::Live).await;
    assert_eq!(names(&reader.store), ["a"]);
    assert!(reader.store.iter().all(|(_, object)| object["metadata"].get("managedFields").is_none()));
}

#[test]
async fn goes_through_a_restart_and_shows_the_new_list_whole() {
    let (space, other) = (Namespace::new().await, Namespace::new().await);
    for name in ["a", "b", "c"] {
        space.create(name, colour("Red")).await;
    }
    let mut reader = Reader::<Light>::new(space.api(client().await), Config::default());
    reader.until_state(State::Live).await;

    // The server starts again from this later version, so that the watch's own is too old.
    other.create("later", json!({})).await;
    control(json!(["stopApiServer"])).await;
    reader.until_state(State::Stale).await;
    reader.until_error().await;
    control(json!(["holdRequests"])).await;
    control(json!(["startApiServer"])).await;
    space.delete("a").await;
    space.patch("b", colour("Green")).await;
    space.create("d", colour("Green")).await;
    control(json!(["releaseRequests"])).await;

    let show = |store: &Store<Light>| {
        store.iter().map(|(key, light)| format!("{} {:?}", key.name, light.data.colour)).collect::<Vec<_>>()
    };
    let mut shown = Vec::new();
    reader.events.clear();
    reader
        .until(|store| {
            shown.push(show(store));
            store.status().state == State::Live
        })
        .await;
    shown.dedup();
    assert_eq!(shown, [["a Red", "b Red", "c Red"], ["b Green", "c Red", "d Green"]]);
    assert!(reader.events.contains(&Event::Init));
    assert_eq!(reader.store.status().error, None);

    space.delete("c").await;
    reader.until(|store| names(store) == ["b", "d"]).await;
}

#[test]
async fn is_not_live_while_an_object_does_not_deserialize() {
    let space = Namespace::new().await;
    space.create("good", colour("Red")).await;
    space.create("odd", colour("Mauve")).await;
    let mut reader = Reader::<Light>::new(space.api(client().await), Config::default());
    let error = reader.until_error().await;
    reader.until(Store::is_ready).await;
    assert_eq!(error.kind, ErrorKind::Deserialize);
    let text = error.to_string();
    assert!(
        [&*format!("{}/odd", space.0), "Light", "Mauve"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(names(&reader.store), ["good"]);

    // The others go on changing.
    space.create("more", colour("Red")).await;
    reader.until(|store| store.len() == 2).await;
    assert!(!reader.was_ever_live());

    space.patch("odd", colour("Green")).await;
    reader.until_state(State::Live).await;
    assert_eq!(names(&reader.store), ["good", "more", "odd"]);

    space.patch("good", colour("Mauve")).await;
    assert!(reader.until_error().await.to_string().contains("/good"));
    assert_eq!(reader.store.status().state, State::Stale);
    space.delete("good").await;
    reader.until_state(State::Live).await;
    assert_eq!(names(&reader.store), ["more", "odd"]);
}

#[test]
async fn does_not_quote_a_secret_that_does_not_deserialize() {
    let space = Namespace::new().await;
    space
        .write("POST", "secrets", json!({ "metadata": { "name": "key" }, "data": colour("c2VjcmV0") }))
        .await;
    let api = Api::namespaced_with(client().await, &space.0, &ApiResource::new("v1", "secrets"));
    let error = Reader::<Light>::new(api, Config::default()).until_error().await;
    assert_eq!(error.kind, ErrorKind::Deserialize);
    assert!(!format!("{error:?}").contains("c2VjcmV0"));
}

#[test]
async fn dropping_ends_the_request() {
    let space = Namespace::new().await;
    // The server would end this watch by itself only after half an hour.
    let config = Config::default().stale_after(Duration::from_secs(3600));
    let mut reader = Reader::<Value>::new(space.api(client().await), config);
    reader.until_state(State::Live).await;
    space.until_open_requests(1).await;
    drop(reader);
    space.until_open_requests(0).await;
}

#[test]
async fn lets_lists_be_compressed_but_not_watches() {
    let space = Namespace::new().await;
    let mut reader = Reader::<Value>::new(space.api(client().await), Config::default());
    reader.until_state(State::Live).await;
    space.until_open_requests(1).await;
    let requests = space.requests().await;
    let asked: Vec<_> = requests.iter().map(|request| (&request["isWatch"], &request["takesGzip"])).collect();
    assert_eq!(asked[..2], [(&json!(false), &json!(true)), (&json!(true), &json!(false))]);
}

#[test]
async fn is_never_live_for_a_user_who_may_only_list() {
    let space = Namespace::new().await;
    let token = control(json!(["grantAlice", space.0, ["list"]])).await;
    let client =
        client().await.with_header("Authorization", &format!("Bearer {}\n", token.as_str().unwrap()));
    let mut reader = Reader::<Value>::new(space.api(client), Config::default());
    let error = reader.until_error().await;
    reader.until(Store::is_ready).await;
    assert_eq!((error.kind, error.http_status), (ErrorKind::Forbidden, Some(403)));
    assert!(error.to_string().contains("\"alice\" cannot watch"), "{error}");
    assert!(!reader.was_ever_live());
}

#[test]
async fn asks_for_a_new_token_after_a_401() {
    let space = Namespace::new().await;
    let token = control(json!(["grantAlice", space.0, ["list", "watch"]])).await;
    let asked = Rc::new(RefCell::new(Vec::new()));
    let log = asked.clone();
    let client = client().await.with_header_source(move |refresh| {
        log.borrow_mut().push(refresh);
        let token = if log.borrow().contains(&true) { token.as_str().unwrap() } else { "expired" };
        std::future::ready(Ok(vec![("Authorization".into(), format!("Bearer {token}"))]))
    });
    let mut reader = Reader::<Value>::new(space.api(client), Config::default());
    reader.until_state(State::Live).await;
    assert_eq!(asked.borrow()[..3], [false, true, false]);
    assert!(
        !reader.events.iter().any(|event| matches!(event, Event::Status(status) if status.error.is_some()))
    );
}

#[test]
async fn ends_after_a_selector_that_can_never_work() {
    let space = Namespace::new().await;
    let mut reader = Reader::<Value>::new(space.api(client().await), Config::default().fields("size=3"));
    reader.until_state(State::Failed).await;
    assert_eq!(reader.until_error().await.kind, ErrorKind::Invalid);
    assert_eq!(reader.watch.next().await, None);
}

#[test]
async fn more_watches_than_the_browser_has_connections_all_go_live() {
    let (space, client) = (Namespace::new().await, client().await);
    let config = Config::default().stale_after(Duration::from_secs(3600));
    let mut readers: Vec<Reader<Value>> =
        (0..7).map(|_| Reader::new(space.api(client.clone()), config.clone())).collect();
    for reader in &mut readers {
        reader.until_state(State::Live).await;
    }
    space.create("a", json!({})).await;
    for reader in &mut readers {
        reader.until(|store| store.len() == 1).await;
    }
}

#[test]
async fn waits_for_a_program_that_falls_behind_and_says_so() {
    let space = Namespace::new().await;
    let config = Config::default().stale_after(Duration::from_secs(4));
    let mut reader = Reader::<Value>::new(space.api(client().await), config);
    reader.until_state(State::Live).await;
    space.create("a", json!({})).await;
    gloo_timers::future::TimeoutFuture::new(5000).await;
    space.until_open_requests(0).await;
    space.create("b", json!({})).await;

    let Some(Event::Status(status)) = reader.watch.next().await else { panic!("a change came first") };
    assert_eq!((status.state, status.error.as_ref().unwrap().kind), (State::Stale, ErrorKind::Timeout));
    reader.store.apply_watcher_event(Event::Status(status));
    reader.until_state(State::Live).await;
    assert_eq!(names(&reader.store), ["a", "b"]);
}

#[test]
async fn checks_the_cluster_after_a_sleep() {
    let space = Namespace::new().await;
    let config = Config::default().stale_after(Duration::from_secs(3600));
    let mut reader = Reader::<Value>::new(space.api(client().await), config);
    reader.until_state(State::Live).await;
    skip_time(10_000);
    reader.until_state(State::Stale).await;
    reader.until_state(State::Live).await;
}
