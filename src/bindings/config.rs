//! What one watcher is made from. The library has checked every option, and every number is whole.

use super::interface::{interface, names};
use crate::proto::json::Scanner;
use crate::proto::{BackoffSettings, Form, Limits, Query, Settings, Shape};
use crate::store::Store;
use wasm_bindgen::prelude::*;

names! {
    FormName {
        Object = "object",
        Metadata = "metadata",
        Table = "table",
        MetadataTable = "metadata-table",
    }
}

interface! {
    Config "Config" {
        get group as group: String;
        get version as version: String;
        get plural as plural: String;
        get kind as kind: Option<String>;
        get namespace as namespace: String;
        get label_selector as labelSelector: String;
        get field_selector as fieldSelector: String;
        get form as form: FormName;
        /// A JSON array of paths, each an array of names.
        get select_json as selectJson: Option<String>;
        get managed_fields as managedFields: bool;

        get stale_after as staleAfterMs: f64;
        get connect_timeout as connectTimeoutMs: f64;
        get resync as resyncMs: Option<f64>;
        get poll as pollMs: Option<f64>;
        get may_watch as mayWatch: bool;
        get first as limit: Option<u32>;
        get initial_backoff as initialMs: f64;
        get max_backoff as maxMs: f64;
        get max_retries as maxRetries: u32;
        get max_object_bytes as maxObjectBytes: u32;
        get max_depth as maxDepth: u32;
        get max_objects as maxObjects: u32;
        get seed as seed: f64;

        /// The version of what the library holds already, or "".
        get resource_version as resourceVersion: String;
        /// A JSON array of `[namespace, name, uid]`, for the objects that it holds.
        get known_json as knownJson: String;
        /// Their column definitions.
        get columns_json as columnsJson: String;
        /// If another core has kept them live until now, the age of its evidence.
        get evidence_age as evidenceAgeMs: Option<u32>;
        /// If the library has sent the first request already, how long ago.
        get request_age as requestAgeMs: Option<u32>;
    }
}

impl Config {
    #[cold]
    pub fn query(&self) -> Query {
        Query {
            group: self.group(),
            version: self.version(),
            plural: self.plural(),
            kind: self.kind().unwrap_or_default(),
            namespace: self.namespace(),
            label_selector: self.label_selector(),
            field_selector: self.field_selector(),
            form: match self.form() {
                FormName::Metadata => Form::Metadata,
                FormName::Table => Form::Table,
                FormName::MetadataTable => Form::MetadataTable,
                _ => Form::Object,
            },
            shape: shape_of(self.select_json()),
            managed_fields: self.managed_fields(),
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            stale_after: self.stale_after() as u64,
            connect_timeout: self.connect_timeout() as u64,
            resync: self.resync().map(|period| period as u64),
            poll: self.poll().map(|period| period as u64),
            may_watch: self.may_watch(),
            first: self.first().map(|first| first as usize),
            backoff: BackoffSettings {
                initial: self.initial_backoff() as u64,
                max: self.max_backoff() as u64,
                max_retries: self.max_retries(),
            },
            limits: Limits {
                max_object_bytes: self.max_object_bytes() as usize,
                max_depth: self.max_depth() as usize,
                max_objects: self.max_objects() as usize,
            },
            // The library renews credentials for every request of a cluster, in `www/lib/net/http.ts`.
            can_refresh: false,
            seed: self.seed() as u64,
        }
    }

    #[cold]
    pub fn store(&self) -> Store {
        let mut store = Store::new(self.seed() as u64);
        each_list(&self.known_json(), &mut |identity| {
            if let [namespace, name, uid] = identity {
                store.restore(namespace, name, uid);
            }
        });
        store.restore_columns(self.columns_json().as_bytes());
        store
    }
}

pub fn shape_of(select_json: Option<String>) -> Shape {
    let Some(paths) = select_json else { return Shape::Whole };
    let mut shape = Shape::NOTHING;
    each_list(&paths, &mut |path| shape.keep(path));
    shape
}

/// Visits each element of an array of arrays of strings, up to the first that is not one.
fn each_list(lists: &str, visit: &mut dyn FnMut(&[String])) -> Option<()> {
    let mut from = Scanner::new(lists.as_bytes(), 2);
    from.enter(b'[').ok()?;
    while from.next_element().ok()? {
        let mut texts = Vec::new();
        from.enter(b'[').ok()?;
        while from.next_element().ok()? {
            texts.push(from.text().ok()?.into_owned());
        }
        visit(&texts);
    }
    Some(())
}
