use crate::story::*;
use kubetide::proto::{Cause, Lane, Settings, State::*, Watcher};
use serde_json::json;

#[test]
fn a_page_shows_rows_before_its_last_byte_and_gives_them_their_type() {
    let mut story = Story::new(with!(pods(), kind: String::new()), Settings::default());
    story.ask_by(Lane::Turn).ok().send(r#"{"kind":"PodList","items":[{"metadata":{"name":"a"}},{"meta"#);
    assert_eq!(story.param("pretty"), Some("false"));
    assert_eq!(
        story.mirror.objects["/a"],
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "a" } })
    );
}

#[test]
fn a_list_that_names_its_kind_last_still_types_its_items() {
    let mut story = Story::new(with!(pods(), kind: String::new()), Settings::default());
    story.list(5, &[json!({ "metadata": { "name": "a" } })]);
    assert_eq!(story.mirror.objects["/a"]["kind"], "Pod");
}

#[test]
fn live_is_not_to_be_reported_until_the_watch_after_a_list_is_answered_or_slow() {
    let listed = || {
        let mut story = Story::fresh();
        assert_eq!(story.list(10, &[]).ask().watcher.hold_reports_until(), Some(500));
        story
    };
    assert_eq!(listed().ok().watcher.hold_reports_until(), None);
    assert_eq!(listed().pass(500).act(Watcher::handle_timeout).watcher.hold_reports_until(), None);
    let mut refused = listed();
    assert_eq!((refused.refuse(403).watcher.hold_reports_until(), refused.state()), (None, Stale));
}

#[test]
fn pages_follow_the_token_until_it_is_empty() {
    let mut story = Story::fresh();
    story.ask_by(Lane::Turn).page(json!({ "resourceVersion": "7", "continue": "a+b=" }), &[pod("a", 1)]);
    assert_eq!((story.expect("page").state(), story.param("continue")), (Syncing, Some("a%2Bb%3D")));
    story.page(json!({ "resourceVersion": "7", "continue": "" }), &[pod("b", 2)]).expect("watch 7");
    assert_eq!(story.names(), ["a", "b"]);
}

#[test]
fn an_expired_token_starts_the_list_again_and_a_second_one_ends_paging() {
    let mut story = Story::fresh();
    for _ in 0..2 {
        assert_eq!(story.ask_by(Lane::Turn).param("continue"), None);
        story.page(json!({ "resourceVersion": "7", "continue": "t" }), &[pod("a", 1)]).ask().refuse(410);
    }
    story.list(9, &[pod("b", 8)]);
    assert_eq!(story.param("limit"), None);
    assert_eq!(
        (story.mirror.events, story.faults),
        (["ADDED a", "ADDED b", "DELETED a"].map(String::from).into(), vec![])
    );
}

#[test]
fn a_token_that_leads_to_itself_is_not_followed_in_a_loop() {
    let mut story = Story::fresh();
    let metadata = json!({ "resourceVersion": "7", "continue": "t" });
    story.ask_by(Lane::Turn).page(metadata.clone(), &[]).ask().page(metadata, &[]);
    assert!(story.await_need() > 0);
    assert_eq!(story.ask_by(Lane::Turn).param("continue"), None);
}

#[test]
fn a_410_as_a_status_or_as_an_event_gives_exactly_the_difference() {
    let ways: [fn(&mut Story) -> &mut Story; 2] =
        [|story| story.event("ERROR", status(410)), |story| story.end().ask().refuse(410)];
    for way in ways {
        let mut story = Story::live();
        story.event("ADDED", pod("d", 11)).event("ADDED", pod("e", 12)).mirror.events.clear();
        assert_eq!(way(&mut story).state(), Stale);
        story.list(30, &[pod("a", 20), pod("b", 5), reborn("d", 21), pod("e", 22)]).expect("watch 30");
        assert_eq!(story.mirror.events, ["ADDED a", "DELETED d", "ADDED d", "MODIFIED e", "DELETED c"]);
        assert_eq!((story.states, story.faults), (vec![Live, Stale, Live], vec![]));
    }
}

#[test]
fn a_version_that_a_restored_cluster_used_twice_is_still_a_change() {
    let mut other = pod("b", 5);
    other["spec"] = json!({ "nodeName": "elsewhere" });
    let mut story = Story::live();
    story.event("ERROR", status(410)).list(10, &[other, pod("c", 6)]);
    assert_eq!(story.mirror.events, ["MODIFIED b"]);
}

#[test]
fn a_list_too_slow_to_be_current_catches_up_before_it_is_live() {
    let mut story = Story::fresh();
    story.ask_by(Lane::Turn).page(json!({ "resourceVersion": "7", "continue": "t" }), &[pod("a", 1)]);
    story.ask().pass(20_000).page(json!({ "resourceVersion": "7" }), &[]);
    story.expect("watch 7").ok().end_busy(8).probe(9, 2).expect("watch 8").ok();
    assert_eq!(story.state(), Syncing);
    assert_eq!(story.event("MODIFIED", pod("a", 9)).state(), Live);
}

#[test]
fn a_resync_reports_what_the_watch_missed_and_stays_live() {
    let mut story = Story::new(pods(), with!(Settings::default(), resync: Some(5000))).synced();
    assert_eq!(story.await_need(), 5000);
    story.list(10, &[pod("b", 5)]);
    assert_eq!((story.mirror.events, story.states), (vec!["DELETED c".to_string()], vec![Live]));
}

#[test]
fn json_that_is_no_list_is_an_error_and_empties_nothing() {
    for body in ["{}", "[]", r#"{"items":3}"#, r#"{"items":[{}]}"#, r#"{"items":[]} x"#] {
        let mut story = Story::live();
        story.event("ERROR", status(410)).ask_by(Lane::Turn).ok().send(body).end();
        assert_eq!(
            (story.faults[0].cause, story.state(), story.names().len()),
            (Cause::Unreadable, Stale, 2)
        );
    }
}

#[test]
fn cluster_text_cannot_leave_its_place_in_the_url() {
    let query = with!(
        pods(),
        group: "example.com".into(),
        namespace: "a/b".into(),
        label_selector: "x in (1,2)&watch=0".into(),
        field_selector: "metadata.name=é#".into(),
    );
    assert_eq!(
        Story::new(query, Settings::default()).ask_by(Lane::Turn).request.target,
        "/apis/example.com/v1/namespaces/a%2Fb/pods?pretty=false&limit=1000\
         &labelSelector=x%20in%20%281%2C2%29%26watch%3D0&fieldSelector=metadata.name%3D%C3%A9%23"
    );
}
