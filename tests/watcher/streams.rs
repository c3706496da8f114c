use crate::story::*;
use kubetide::proto::{Cause, Limits, Settings, State::*};
use serde_json::json;

#[test]
fn crlf_and_blank_lines_are_fine() {
    let mut story = Story::live();
    story.send(format!("\r\n\n  \n{}\r\n\r\n", line("ADDED", &pod("a", 11)).trim_end()));
    assert_eq!((story.mirror.events, story.faults), (vec!["ADDED a".to_string()], vec![]));
}

#[test]
fn no_event_is_dropped_for_its_version_and_none_is_given_twice() {
    let mut story = Story::live();
    story.event("MODIFIED", pod("b", 99)).event("MODIFIED", pod("b", 12)).event("MODIFIED", pod("b", 12));
    story.end_on_time().expect("watch 12");
    assert_eq!(story.mirror.events, ["MODIFIED b", "MODIFIED b"]);
}

#[test]
fn an_unknown_event_type_is_logged_and_skipped() {
    let mut story = Story::live();
    story.event("SNAPSHOT", json!(7)).event("ADDED", pod("a", 11));
    assert!(story.notes[0].ends_with("SNAPSHOT"));
    assert_eq!((story.names().len(), story.state()), (3, Live));
}

#[test]
fn a_stream_that_ends_mid_line_drops_the_part_and_resumes() {
    let mut story = Story::live();
    story.event("ADDED", pod("d", 11)).send(&line("ADDED", &pod("e", 12))[..40]).end();
    story.check(12, &[pod("b", 5), pod("c", 6), pod("d", 11), pod("e", 12)]).expect("watch 11");
    assert_eq!((story.names().len(), story.faults[0].cause), (3, Cause::CutShort));
}

#[test]
fn a_whole_last_line_needs_no_line_end() {
    Story::live().send(line("ADDED", &pod("a", 11)).trim_end()).end_on_time().expect("watch 11");
}

#[test]
fn nothing_after_a_bad_line_is_applied_and_the_retry_is_a_slow_list() {
    let bad: [&[u8]; 5] = [
        b"nonsense",
        br#"{"type":"ADDED","object":{"metadata":{}}}"#,
        br#"{"type":"ADDED","object":{"metadata":{"name":"x","managedFields":[tru]}}}"#,
        br#"{"type":"ADDED","object":{"metadata":{"name":"x"}}"#,
        b"{\"type\":\"ADDED\",\"object\":{\"metadata\":{\"name\":\"x\"},\"a\":\"\xff\"}}",
    ];
    for bad in bad {
        let mut story = Story::live();
        story.send([bad, b"\n", line("ADDED", &pod("a", 11)).as_bytes()].concat());
        assert_eq!(
            (story.faults[0].cause, story.state(), story.names().len()),
            (Cause::Unreadable, Stale, 2)
        );
        assert!(story.await_need() >= 1600);
        story.expect("page");
    }
}

/// A story that is at the start of the body of a watch, or of a list.
fn reading(limits: Limits, in_watch: bool) -> Story {
    let mut story = Story::new(pods(), with!(Settings::default(), limits: limits));
    if in_watch {
        story.list(10, &[]);
    }
    story.ask().ok();
    story
}

#[test]
fn an_object_past_the_size_limit_is_refused_before_it_ends() {
    for (in_watch, start) in [(true, r#"{"type":"ADDED","object":{"a":""#), (false, r#"{"items":[{"a":""#)] {
        let mut story = reading(with!(Limits::default(), max_object_bytes: 4096), in_watch);
        story.send(start).send("x".repeat(4000));
        assert_eq!(story.faults, []);
        story.send("x".repeat(200));
        assert_eq!(
            (story.faults[0].cause, story.state(), story.watcher.ticket()),
            (Cause::TooLarge, Stale, None)
        );
    }
}

#[test]
fn the_depth_limit_is_the_same_in_a_list_and_in_a_watch() {
    for (depth, refused) in [(200, false), (201, true), (1_000_000, true)] {
        let object = format!(
            r#"{{"metadata":{{"name":"a"}},"a":{}{}}}"#,
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        );
        let bodies = [
            (true, format!("{{\"type\":\"ADDED\",\"object\":{object}}}\n")),
            (false, format!("{{\"items\":[{object}")),
        ];
        for (in_watch, body) in bodies {
            let mut story = reading(with!(Limits::default(), max_depth: 200), in_watch);
            story.watcher.handle_data(0, body.as_bytes());
            let too_deep = format!("{:?}", story.watcher.take_reports()).contains("TooDeep");
            assert_eq!((too_deep, story.watcher.progress().loaded), (refused, usize::from(!refused)));
        }
    }
}

#[test]
fn more_objects_than_the_limit_are_refused_in_a_list_and_in_a_watch() {
    let limited =
        || Story::new(pods(), with!(Settings::default(), limits: with!(Limits::default(), max_objects: 2)));
    let mut story = limited();
    story.list(10, &[pod("a", 1), pod("b", 2), pod("c", 3)]);
    assert_eq!((story.causes(), story.state(), story.names()), (vec![Cause::TooMany], Stale, vec!["a", "b"]));
    assert!(story.await_need() >= 1600);

    let mut story = limited().synced();
    story.event("ADDED", pod("d", 11));
    assert_eq!((story.causes(), story.state()), (vec![Cause::TooMany], Stale));
}

#[test]
fn lists_that_are_refused_for_their_size_do_not_pile_up_in_the_cache() {
    let mut story =
        Story::new(pods(), with!(Settings::default(), limits: with!(Limits::default(), max_objects: 2)));
    for round in 0..20 {
        story.list(10, &["a", "b", "c"].map(|name| pod(&format!("{name}{round}"), 1)));
        assert!(story.names().len() <= 8);
    }
}

#[test]
fn a_three_mebibyte_object_in_small_chunks_that_split_characters_is_intact() {
    let mut large = pod("a", 11);
    large["data"] = "é✓🌊".repeat(350_000).into();
    let list = json!({ "items": [large], "metadata": { "resourceVersion": "11" } }).to_string();
    for (in_watch, body) in [(true, line("ADDED", &large)), (false, list)] {
        let mut story = reading(Limits::default(), in_watch);
        for chunk in body.as_bytes().chunks(1024) {
            story.send(chunk);
        }
        assert_eq!(story.end().mirror.objects["ns/a"], large);
    }
}

#[test]
fn a_workloads_objects_are_held_in_a_fraction_of_their_size() {
    let mut story = Story::live();
    let mut size = 0;
    for i in 0..200u64 {
        let mut pod = pod(&format!("web-{i}"), 11 + i);
        let env: Vec<_> =
            (0..40).map(|n| json!({ "name": format!("SETTING_{n}"), "value": n * 7919 })).collect();
        pod["spec"] = json!({ "env": env, "nodeName": format!("node-{}", i * 31 % 17) });
        size += pod.to_string().len();
        assert_eq!(story.event("ADDED", pod.clone()).mirror.objects[&format!("ns/web-{i}")], pod);
    }
    assert!(story.mirror.packed_bytes * 20 < size, "{} of {size}", story.mirror.packed_bytes);
}
