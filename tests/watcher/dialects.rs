//! Servers that refuse one way of asking.

use crate::story::*;
use kubetide::proto::{Form, Response, Settings, State::*};
use serde_json::json;

const REFUSALS: [u16; 7] = [400, 405, 406, 415, 416, 422, 501];

#[test]
fn a_refused_page_is_asked_for_with_no_optional_parameter() {
    for code in REFUSALS {
        let mut story = Story::fresh();
        story.ask().refuse(code).list(10, &[pod("a", 1)]);
        assert_eq!((&*story.request.target, story.state(), story.causes()), ("/api/v1/pods", Live, vec![]));
    }
}

#[test]
fn a_refused_watch_is_asked_for_without_bookmarks_and_allows_compression() {
    for code in REFUSALS {
        let mut story = Story::fresh();
        story.list(10, &[]).ask().refuse(code).expect("watch 10");
        assert_eq!((story.param("allowWatchBookmarks"), story.request.uncompressed), (None, false));
        assert_eq!((story.ok().end_on_time().state(), story.causes()), (Live, vec![]));
    }
}

#[test]
fn a_refused_check_is_replaced_by_a_list() {
    for code in REFUSALS {
        let mut story = Story::live();
        assert_eq!(story.cut().expect("check").refuse(code).list(11, &[pod("b", 5)]).state(), Live);
    }
}

#[test]
fn a_refused_table_is_the_last_thing_to_go() {
    let mut story = Story::new(with!(pods(), form: Form::Table), Settings::default());
    assert!(story.ask().refuse(400).ask().request.accept.contains("Table"));
    assert_eq!(story.refuse(400).ask().request.accept, "application/json");
    assert_eq!(story.refuse(400).state(), Failed);
}

#[test]
fn a_gateway_that_refuses_everything_for_a_while_changes_no_way_of_asking() {
    let mut story = Story::fresh();
    for _ in 0..2 {
        story.ask().head(with!(Response::default(), status: 400)).end();
    }
    assert_eq!(story.ask().param("limit"), Some("1000"));
}

#[test]
fn a_404_empties_the_cache_only_as_the_answer_to_a_list() {
    let mut story = Story::new(with!(pods(), group: "example.com".into()), Settings::default()).synced();
    assert_eq!(story.end_on_time().ask().refuse(404).names(), ["b", "c"]);
    story.expect("page").page(json!({ "resourceVersion": "10", "continue": "t" }), &[pod("b", 5)]);
    assert_eq!(story.ask().refuse(404).names(), ["b", "c"]);
    assert!(story.expect("page").refuse(404).names().is_empty());
}

#[test]
fn a_table_starts_with_a_short_page_unless_the_server_wants_all_pages_alike() {
    let mut story = Story::new(with!(pods(), form: Form::Table), Settings::default());
    assert_eq!(story.ask().param("limit"), Some("250"));
    story.page(json!({ "resourceVersion": "7", "continue": "t" }), &[pod("a", 1)]);
    assert_eq!(story.ask().param("limit"), Some("1000"));
    story.refuse(400).ask();
    assert_eq!((story.param("limit"), story.param("continue")), (Some("1000"), None));
}
