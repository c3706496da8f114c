use crate::generate::Writer;
use crate::mirror::Mirror;
use crate::test;
use kubetide::proto::json::{self, Scanner};
use kubetide::proto::{
    Cache, Decoder, Event, Form, Lane, Limits, ListItem, ListReader, Object, Query, Response, Settings,
    Shape, Watcher,
};
use kubetide::store::Store;
use serde_json::{Value, json};

fn each_seed(property: impl Fn(&mut Writer)) {
    struct NamesSeed(u64);
    impl Drop for NamesSeed {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("replay with KUBETIDE_FUZZ_SEED={} KUBETIDE_FUZZ_CASES=1", self.0);
            }
        }
    }
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = setting("KUBETIDE_FUZZ_SEED", 0);
    for seed in first..first + setting("KUBETIDE_FUZZ_CASES", 3000) {
        let _guard = NamesSeed(seed);
        property(&mut Writer::new(seed));
    }
}

fn pods() -> Query {
    with!(
        Query::default(),
        version: "v1".into(),
        plural: "pods".into(),
        kind: "Pod".into(),
    )
}

/// The object as a listener would get it: through the store, its packing and a batch.
fn delivered(object: &Object) -> Value {
    let (mut store, mut mirror) = (Store::new(0), Mirror::default());
    store.put(object);
    mirror.apply(&store.batch().take());
    mirror.objects.into_values().next().unwrap()
}

/// What should become of `object`, by serde_json alone. `None` if it should be refused.
fn expected(object: &Value) -> Option<Value> {
    let is_text = |value: &Value| value.is_string() || value.is_null();
    let mut object = object.as_object()?.clone();
    let metadata = object.get_mut("metadata")?.as_object_mut()?;
    metadata.remove("managedFields");
    let identity = ["name", "namespace", "uid", "resourceVersion"]
        .map(|field| metadata.get(field).unwrap_or(&Value::Null));
    if !identity.into_iter().all(is_text)
        || identity[0].as_str()?.is_empty()
        || identity[1].to_string().contains('/')
    {
        return None;
    }
    for (field, default) in [("kind", "Pod"), ("apiVersion", "v1")] {
        let value = object.entry(field).or_insert(Value::Null);
        is_text(value).then_some(())?;
        if value.as_str().is_none_or(str::is_empty) {
            *value = default.into();
        }
    }
    Some(object.into())
}

#[test]
fn the_scanner_accepts_exactly_what_serde_json_accepts_and_compacts_to_the_same_value() {
    each_seed(|writer| {
        let text = if writer.below(8) == 0 { writer.deep_value() } else { writer.value(4) };
        let bytes = [writer.damage(text), b"\n".to_vec()].concat();
        let mut scanner = Scanner::new(&bytes, 127);
        let ours = scanner.value().and_then(|value| scanner.finish().map(|()| value));
        let compacted = ours.ok().map(|value| {
            let mut compact = Vec::new();
            json::push_compact(&mut compact, value);
            assert!(compact.is_ascii());
            serde_json::from_slice::<Value>(&compact).unwrap()
        });
        assert_eq!(compacted, serde_json::from_slice(&bytes).ok(), "{}", bytes.escape_ascii());
    });
}

#[test]
fn a_number_is_refused_exactly_if_it_overflows_a_double() {
    each_seed(|writer| {
        let digits = ["17976931348623157", "179769313486231580", "17976931348623158080", "1", "9", "0"];
        let digits = digits[writer.below(digits.len())];
        let zeros = "0".repeat(writer.below(3) * writer.below(200));
        let (mantissa, scale) = match writer.below(3) {
            0 if digits != "0" => (format!("{digits}{zeros}"), (digits.len() + zeros.len() - 1) as i64),
            1 => (format!("0.{zeros}{digits}"), -(zeros.len() as i64) - 1),
            _ => (format!("-{}.{}0", &digits[..1], &digits[1..]), 0),
        };
        let exponent = [306, 307, 308, 308, 309, 1 << 40, -(1 << 40)][writer.below(7)] - scale;
        let text = format!("{mantissa}e{exponent}");
        let is_accepted = Scanner::new(format!("{text} ").as_bytes(), 1).value().is_ok();
        assert_eq!(is_accepted, text.parse::<f64>().unwrap().is_finite(), "{text}");
    });
}

#[test]
fn any_start_of_valid_json_is_incomplete_and_never_wrong() {
    each_seed(|writer| {
        let elements = vec![writer.value(3)];
        let text = writer.array(elements);
        let start = &text.as_bytes()[..writer.below(text.len())];
        assert_eq!(
            Scanner::new(start, 127).value(),
            Err(json::Error::Incomplete),
            "{}",
            start.escape_ascii()
        );
    });
}

#[test]
fn a_field_is_found_as_serde_json_finds_it() {
    each_seed(|writer| {
        let members = vec![("a", writer.value(2)), ("a", writer.value(2)), ("b", writer.string())];
        let text = writer.object(members);
        let value: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(json::find(text.as_bytes(), &["a"]).unwrap()).unwrap(),
            value["a"]
        );
        assert_eq!(json::find_count(text.as_bytes(), &["a"]), value["a"].as_u64());
        assert_eq!(json::find_text(text.as_bytes(), &["b"]), value["b"]);
    });
}

#[test]
fn an_event_gives_the_object_that_serde_json_reads_or_is_refused() {
    each_seed(|writer| {
        let form = writer.pick(&[Form::Object, Form::Table]);
        let members = vec![("type", "\"ADDED\"".into()), ("object", writer.kube_object("a", 1))];
        let text = writer.object(members);
        let line = writer.damage(text);
        let ours = Decoder::new(&with!(pods(), form: form), Limits::default()).event(&line);
        let theirs = serde_json::from_slice::<Value>(&line).ok();
        let wanted = theirs
            .as_ref()
            .filter(|event| event["type"] == "ADDED")
            .and_then(|event| expected(&event["object"]));
        match ours {
            Ok((Event::Changed(_, objects), _)) => assert_eq!(Some(delivered(&objects[0])), wanted),
            Ok(_) => assert!(theirs.is_some_and(|event| event["type"] != "ADDED")),
            Err(_) => assert_eq!(wanted, None, "{}", line.escape_ascii()),
        }
    });
}

#[test]
fn an_object_read_by_comparison_with_its_siblings_is_read_as_it_is_alone() {
    each_seed(|writer| {
        let mut shape = if writer.rng.bool() { Shape::Whole } else { Shape::NOTHING };
        (0..writer.below(4)).for_each(|_| shape.keep(&writer.path()));
        let query = with!(pods(), shape: shape);
        let mut decoder = Decoder::new(&query, Limits::default());
        // Only compact ASCII is compared, and a repeated key must not mislead.
        let mut first = Vec::new();
        json::push_compact(&mut first, writer.kube_object("a", 1).as_bytes());
        let repeat = writer.pick(&["", "", r#""kind":"7","#, r#""metadata":{"uid":"u1","namespace":"n"},"#]);
        let first = format!("{{{repeat}{}", str::from_utf8(&first[1..]).unwrap());
        for round in 0..12 {
            let object = if round % 4 == 0 { first.clone() } else { writer.sibling(&first) };
            let line = format!(r#"{{"type":"ADDED","object":{object}}}"#);
            let line = if round % 4 == 3 { writer.damage(line) } else { line.into_bytes() };
            let alone = Decoder::new(&query, Limits::default()).event(&line);
            assert_eq!(decoder.event(&line), alone, "{}", line.escape_ascii());
        }
    });
}

#[test]
fn a_table_event_gives_the_cells_and_columns_that_serde_json_reads() {
    each_seed(|writer| {
        let cells = vec![writer.value(1), writer.string()];
        let row = vec![("cells", writer.array(cells)), ("object", writer.kube_object("a", 1))];
        let (rows, columns) = (vec![writer.object(row)], vec![writer.value(2)]);
        let table = vec![
            ("kind", "\"Table\"".into()),
            ("rows", writer.array(rows)),
            ("columnDefinitions", writer.array(columns)),
        ];
        let members = vec![("type", "\"ADDED\"".into()), ("object", writer.object(table))];
        let line = writer.object(members);
        let mut decoder = Decoder::new(&with!(pods(), form: Form::Table), Limits::default());
        let Ok((Event::Changed(_, objects), Some(columns))) = decoder.event(line.as_bytes()) else {
            panic!("{line}")
        };
        let table = &serde_json::from_str::<Value>(&line).unwrap()["object"];
        assert_eq!(Some(delivered(&objects[0])), expected(&table["rows"][0]["object"]));
        assert_eq!(serde_json::from_slice::<Value>(&objects[0].cells).unwrap(), table["rows"][0]["cells"]);
        assert_eq!(serde_json::from_slice::<Value>(&columns).unwrap(), table["columnDefinitions"]);
        let damaged = writer.damage(line);
        assert!(decoder.event(&damaged).is_err() || serde_json::from_slice::<Value>(&damaged).is_ok());
    });
}

fn read_list(chunks: Vec<&[u8]>) -> json::Result<(Vec<Value>, String)> {
    let (mut decoder, mut reader) = (Decoder::new(&pods(), Limits::default()), ListReader::default());
    let mut objects = Vec::new();
    for chunk in chunks.into_iter().map(Some).chain([None]) {
        match chunk {
            Some(chunk) => reader.push(chunk),
            None => reader.close(),
        }
        while let Some(ListItem::Object(object)) = reader.next_item(&mut decoder)? {
            objects.push(delivered(&object));
        }
    }
    Ok((objects, reader.finish()?.continue_token))
}

#[test]
fn a_list_in_any_chunks_gives_the_items_that_serde_json_reads_or_is_refused() {
    each_seed(|writer| {
        let items = (0..writer.below(4)).map(|i| writer.kube_object("a", i)).collect();
        let metadata = vec![("continue", writer.string())];
        let members = vec![
            ("items", writer.array(items)),
            ("metadata", writer.object(metadata)),
            ("a", writer.value(1)),
        ];
        let text = writer.object(members);
        let body = writer.damage(text);
        let wanted = serde_json::from_slice::<Value>(&body).ok().and_then(|list| {
            let items: Option<Vec<_>> = list["items"].as_array()?.iter().map(expected).collect();
            Some((items?, list["metadata"]["continue"].as_str().unwrap_or("").to_string()))
        });
        assert_eq!(read_list(writer.split(&body)).ok(), wanted, "{}", body.escape_ascii());
    });
}

/// `None` where nothing is selected.
fn select(value: &Value, paths: &[&[&str]]) -> Option<Value> {
    match value {
        _ if paths.iter().any(|path| path.is_empty()) => Some(value.clone()),
        Value::Array(elements) => {
            let emptied = |element: &Value| if element.is_object() { json!({}) } else { element.clone() };
            Some(elements.iter().map(|element| select(element, paths).unwrap_or(emptied(element))).collect())
        }
        Value::Object(members) => {
            let kept = members.iter().filter_map(|(key, value)| {
                let below: Vec<_> =
                    paths.iter().filter(|path| path[0] == key).map(|path| &path[1..]).collect();
                (!below.is_empty()).then(|| Some((key.clone(), select(value, &below)?)))?
            });
            Some(Value::Object(kept.collect())).filter(|kept| *kept != json!({}))
        }
        _ => None,
    }
}

#[test]
fn select_keeps_identity_and_its_paths_and_nothing_else() {
    each_seed(|writer| {
        let mut paths: Vec<_> = (0..writer.below(4)).map(|_| writer.path()).collect();
        let mut shape = Shape::NOTHING;
        paths.iter().for_each(|path| shape.keep(path));
        let object = writer.kube_object("a", 1);
        let line = format!(r#"{{"type":"ADDED","object":{object}}}"#);
        let mut decoder = Decoder::new(&with!(pods(), shape: shape), Limits::default());
        let Ok((Event::Changed(_, objects), _)) = decoder.event(line.as_bytes()) else { panic!("{line}") };
        paths.extend([vec!["kind"], vec!["apiVersion"]]);
        paths.extend(["name", "namespace", "uid", "resourceVersion"].map(|field| vec!["metadata", field]));
        let whole = expected(&serde_json::from_str(&object).unwrap()).unwrap();
        assert_eq!(
            Some(delivered(&objects[0])),
            select(&whole, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>())
        );
    });
}

#[test]
fn any_split_of_a_stream_gives_the_same_events_and_the_same_faults() {
    let watch = |chunks: Vec<&[u8]>| {
        let settings = with!(
            Settings::default(),
            limits: with!(Limits::default(), max_object_bytes: 900, max_depth: 20),
        );
        let mut watcher = Watcher::new(pods(), settings, Default::default(), Store::new(0), String::new(), 0);
        let answer = |watcher: &mut Watcher<Store>| {
            watcher.start(0, Lane::Stream);
            watcher.handle_response(0, with!(Response::default(), status: 200));
        };
        answer(&mut watcher);
        watcher.handle_data(0, br#"{"metadata":{"resourceVersion":"1"},"items":[]}"#);
        watcher.handle_end(0);
        answer(&mut watcher);
        chunks.into_iter().for_each(|chunk| watcher.handle_data(0, chunk));
        let mut mirror = Mirror::default();
        mirror.apply(&watcher.cache_mut().batch().take());
        (mirror.objects, mirror.events, watcher.take_reports(), watcher.progress().version.to_string())
    };
    each_seed(|writer| {
        let bookmark = json!({ "metadata": { "resourceVersion": "1" } });
        let mut stream = format!("{}\n", json!({ "type": "BOOKMARK", "object": bookmark }));
        for version in 2..2 + writer.below(8) {
            let (kind, name) =
                (writer.pick(&["ADDED", "MODIFIED", "DELETED", "NEW"]), writer.pick(&["w-a", "w-b", "é"]));
            let members =
                vec![("type", format!("\"{kind}\"")), ("object", writer.kube_object(name, version))];
            stream += &(writer.object(members) + writer.pick(&["\n", "\r\n", "\n\n"]));
        }
        let stream = writer.damage(stream);
        assert_eq!(watch(writer.split(&stream)), watch(vec![&stream]));
    });
}

#[test]
fn objects_packed_against_one_another_come_back_as_they_were() {
    each_seed(|writer| {
        let (mut store, mut mirror) = (Store::new(0), Mirror::default());
        let mut decoder = Decoder::new(&pods(), Limits::default());
        let mut parts: Vec<_> = (0..12).map(|_| writer.value(2)).collect();
        for i in 0..6 {
            let (changed, other) = (writer.below(12), writer.below(12));
            parts[changed] = writer.value(2);
            parts.swap(changed, other);
            let object = format!(
                r#"{{"metadata":{{"name":"{}-{i}"}},"spec":[{}]}}"#,
                writer.pick(&["a", "b"]),
                parts.join(",")
            );
            let event = decoder.event(format!(r#"{{"type":"ADDED","object":{object}}}"#).as_bytes());
            let Ok((Event::Changed(_, objects), _)) = event else { panic!("{object}") };
            store.put(&objects[0]);
            mirror.apply(&store.batch().take());
            let wanted = expected(&serde_json::from_str(&object).unwrap());
            assert_eq!(mirror.objects.get(&format!("/{}", objects[0].name)), wanted.as_ref());
        }
    });
}
