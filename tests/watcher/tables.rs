use crate::story::*;
use kubetide::proto::{Form, Lane, Settings, State::*};
use serde_json::{Value, json};

#[test]
fn a_table_gives_its_columns_and_its_rows_get_the_kind_of_the_query() {
    let mut story = Story::new(with!(pods(), form: Form::MetadataTable), Settings::default());
    let partial = json!({ "kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": pod("a", 3)["metadata"] });
    let (rows, metadata) =
        (json!([{ "cells": ["a", "5s"], "object": partial }]), json!({ "resourceVersion": "9" }));
    let table = json!({ "kind": "Table", "metadata": metadata, "columnDefinitions": [{ "name": "Name" }], "rows": rows });
    answer(&mut story, "page", table);
    assert_eq!((story.param("includeObject"), story.state()), (Some("Metadata"), Live));
    assert_eq!(story.mirror.columns, Some(json!([{ "name": "Name" }])));
    assert_eq!(
        (&story.mirror.objects["ns/a"], &story.mirror.cells["ns/a"]),
        (&pod("a", 3), &json!(["a", "5s"]))
    );
}

fn table_story() -> Story {
    Story::new(with!(pods(), form: Form::Table), Settings::default())
}

/// A Table at version 10 with one column, whose definition is also each row's cell.
fn table(column: &Value, names: &[&str]) -> Value {
    let rows: Vec<_> =
        names.iter().map(|name| json!({ "cells": [column], "object": pod(name, 5) })).collect();
    json!({ "kind": "Table", "metadata": { "resourceVersion": "10" }, "columnDefinitions": [column], "rows": rows })
}

fn answer<'a>(story: &'a mut Story, asked: &str, table: Value) -> &'a mut Story {
    assert_eq!(story.ask_by(Lane::Turn).asked(), asked);
    story.ok().send(table.to_string()).end()
}

fn crd_column(name: &str, path: &str) -> Value {
    json!({ "name": name, "description": format!("Custom resource definition column (in JSONPath format): {path}") })
}

#[test]
fn a_server_that_refuses_the_table_form_gives_plain_objects_and_no_columns() {
    let mut story = table_story();
    answer(&mut story, "page", table(&json!({ "name": "Age" }), &["a"]))
        .ask()
        .refuse(406)
        .list(10, &[pod("a", 5)]);
    assert_eq!((story.request.accept, story.param("includeObject")), ("application/json", None));
    assert_eq!((&story.mirror.columns, &story.mirror.cells["ns/a"]), (&Some(json!([])), &Value::Null));
    assert_eq!((story.expect("watch 10").state(), story.causes()), (Live, vec![]));
}

#[test]
fn new_columns_in_a_watch_or_a_check_lead_to_a_list_that_prints_every_row_again() {
    let old = crd_column("Size", ".spec.size");
    for new in [crd_column("Ready", ".spec.size"), crd_column("Size", ".status.size")] {
        for by_check in [false, true] {
            let mut story = table_story();
            answer(&mut story, "page", table(&old, &["a", "b"])).ask().ok();
            if by_check {
                answer(story.cut(), "check", table(&new, &["a"]));
            } else {
                story.event("BOOKMARK", table(&new, &[]));
            }
            assert_eq!((story.state(), &story.mirror.columns), (Stale, &Some(json!([old]))));
            answer(&mut story, "page", table(&new, &["a", "b"]));
            assert_eq!((story.state(), &story.mirror.columns), (Live, &Some(json!([new]))));
            assert_eq!(story.mirror.cells.values().collect::<Vec<_>>(), [&json!([new]); 2]);
        }
    }
}

#[test]
fn a_list_whose_columns_change_between_pages_starts_again() {
    let (old, new) = (json!({ "name": "Age" }), json!({ "name": "Size" }));
    let mut first = table(&old, &["a"]);
    first["metadata"]["continue"] = "more".into();
    let mut story = table_story();
    answer(&mut story, "page", first).ask_by(Lane::Turn).ok().send(table(&new, &["b"]).to_string());
    answer(&mut story, "page", table(&new, &["a", "b"]));
    assert_eq!((story.param("continue"), &story.mirror.cells["ns/a"]), (None, &json!([new])));
}

#[test]
fn rows_that_came_without_columns_are_listed_again_when_a_watch_brings_some() {
    let mut story = table_story().synced();
    story.event("BOOKMARK", table(&json!({ "name": "Age" }), &[])).expect("page");
}

#[test]
fn a_description_that_another_release_words_differently_is_no_change() {
    let column = |description| json!({ "name": "Name", "description": description });
    let mut story = table_story();
    answer(&mut story, "page", table(&column("Its name."), &["a"])).ask().ok();
    story.event("BOOKMARK", table(&column("The name."), &[])).end_on_time().expect("watch 10");
    assert_eq!(story.states, [Connecting, Syncing, Live]);
}
