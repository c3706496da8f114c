use crate::story::*;
use kubetide::proto::{Cause, Lane, State::*, Watcher};
use serde_json::{Value, json};

fn more(token: impl ToString) -> Value {
    json!({ "resourceVersion": "7", "continue": token.to_string() })
}

const PAGE_START: &str = r#"{"kind":"PodList","metadata":{"resourceVersion":"7","continue":"t"},"items":["#;

#[test]
fn the_next_page_is_asked_for_while_one_arrives_with_the_same_parameters() {
    let mut story = Story::fresh();
    story.ask().ok().send(PAGE_START);
    let (ticket, request) = (story.watcher.next_page_ticket(), story.watcher.start_next_page(Lane::Turn));
    assert_eq!(request.unwrap().target, format!("{}&continue=t", story.request.target));
    story.send(format!("{}]}}", pod("a", 1))).end();
    assert_eq!((story.watcher.ticket(), story.watcher.poll_need()), (ticket, None));
    story.page(json!({ "resourceVersion": "7" }), &[pod("b", 2)]).expect("watch 7");
    assert_eq!(story.names(), ["a", "b"]);
}

#[test]
fn a_page_that_breaks_takes_the_early_request_with_it() {
    let mut story = Story::fresh();
    story.ask().ok().send(PAGE_START).watcher.start_next_page(Lane::Turn);
    assert_eq!(story.cut().watcher.next_page_ticket(), None);
    assert_eq!(story.ask().param("continue"), None);
}

#[test]
fn a_page_that_is_asked_for_again_after_a_break_is_no_repeat() {
    let mut story = Story::fresh();
    story
        .ask()
        .page(more("s"), &[pod("a", 1)])
        .ask()
        .ok()
        .send(format!("{PAGE_START}{},", pod("b", 2)))
        .cut();
    story.ask().page(json!({ "resourceVersion": "7" }), &[pod("b", 2)]);
    assert_eq!((story.causes(), story.names()), (vec![Cause::Network], vec!["a", "b"]));
}

#[test]
fn pages_that_repeat_cycle_or_stay_empty_are_an_error_with_backoff() {
    let gateways: [fn(u64) -> Vec<Value>; 3] =
        [|_| vec![pod("a", 1)], |request| vec![pod(&format!("p{}", request % 5), 1)], |_| vec![]];
    for items in gateways {
        let (mut story, mut requests) = (Story::fresh(), 0);
        while story.now < 300_000 {
            requests += 1;
            story.expect("page").pass(20).page(more(requests), &items(requests));
        }
        assert!(story.causes().iter().all(|one| *one == Cause::EndlessList) && story.faults.len() > 5);
        assert!(requests < 25 * story.faults.len() as u64 && story.faults.len() < 20, "{requests} requests");
    }
}

#[test]
fn a_gateway_that_drops_the_token_is_asked_for_the_list_in_one_piece() {
    let mut story = Story::fresh();
    story.ask().page(more(1), &[pod("a", 1)]).ask().page(more(2), &[pod("a", 1)]);
    assert_eq!(story.list(7, &[pod("a", 1), pod("b", 2)]).param("limit"), None);
    assert_eq!(story.state(), Live);
}

#[test]
fn a_page_too_large_for_the_time_that_a_request_gets_is_made_smaller() {
    let mut story = Story::fresh();
    story.ask().ok().send(PAGE_START);
    for index in 0..200 {
        story.pass(300).send(format!("{},", pod(&format!("p{index}"), 1)));
    }
    assert_eq!(story.cut().ask().param("limit"), Some("50"));
}

#[test]
fn a_slow_list_whose_version_has_expired_is_reported_and_repeated_ever_more_seldom() {
    let mut story = Story::fresh();
    let mut pauses = Vec::new();
    for _ in 0..6 {
        pauses.push(story.await_need() / 1000);
        story.expect("page").ok();
        for _ in 0..9 {
            story.pass(10_000).send(" ");
        }
        story.send(json!({ "metadata": { "resourceVersion": "7" }, "items": [] }).to_string()).end();
        story.expect("watch 7").ok().event("ERROR", status(410));
    }
    assert_eq!(pauses, [0, 0, 90, 270, 630, 630]);
    assert_eq!((story.causes(), &*story.faults[0].detail), (vec![Cause::ListExpired; 6], "90"));
    assert_eq!(story.act(Watcher::retry).await_need(), 0);
}
