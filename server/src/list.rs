//! Lists. Every page of one shows the same moment, for as long as the history reaches back to it.

use crate::form::Form;
use crate::http::{CHUNK_BYTES, Flow, Query};
use crate::object::Versioned;
use crate::selector::Selector;
use crate::status::{Failure, Result};
use crate::store::Store;
use crate::time::Millis;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};

pub struct List {
    form: Form,
    metadata: String,
    items: Vec<Versioned>,
    sent: usize,
}

impl List {
    pub fn open(store: &Store, form: Form, selector: &Selector, query: &Query) -> Result<Self> {
        // metrics-server ignores the options for paging and versions.
        let query = if form.kind.is_list_only { &Query::parse("") } else { query };
        let limit = query.integer("limit")?;
        let (version, after) = start(store, query, limit > 0)?;
        let found = store.at(&form.kind.resource, version, &selector.prefix, &after).map_err(|failure| {
            if after.is_empty() {
                return failure;
            }
            Failure::new(
                410,
                "Expired",
                "The provided continue parameter is too old; start a new list without it.",
            )
        })?;
        // The watch cache answers for version 0, and it does not page.
        let unpaged = limit <= 0 || (query.text("resourceVersion") == "0" && after.is_empty());
        let limit = if unpaged { usize::MAX } else { usize::try_from(limit).unwrap_or(usize::MAX) };
        let mut rest = found.into_iter();
        let items: Vec<_> =
            rest.by_ref().filter(|item| selector.matches(&item.object)).take(limit).cloned().collect();
        let mut metadata = form.version_member(version);
        // What is left may all fail the selector: a last page can be empty.
        if let Some(last) = items.last().filter(|_| rest.len() > 0) {
            metadata +=
                &format!(r#","continue":"{}""#, BASE64.encode(format!("{version} {}", last.object.key)));
            if selector.is_plain() {
                metadata += &format!(r#","remainingItemCount":{}"#, rest.len());
            }
        } else if form.kind.is_custom() {
            metadata += r#","continue":"""#;
        }
        Ok(Self { form, metadata, items, sent: 0 })
    }

    pub fn pull(&mut self, out: &mut String, now: Millis) -> Flow {
        if self.sent == 0 {
            self.form.open_list(out, &self.metadata);
        }
        let full = out.len() + CHUNK_BYTES;
        while let Some(item) = self.items.get(self.sent) {
            if out.len() >= full {
                return Flow::More;
            }
            if self.sent > 0 {
                out.push(',');
            }
            self.form.write_item(out, item, now);
            self.sent += 1;
        }
        self.form.close_list(out, &self.metadata);
        Flow::End
    }
}

/// The version to show, and the key to go on after.
fn start(store: &Store, query: &Query, is_paged: bool) -> Result<(u64, String)> {
    let (token, matching) = (query.text("continue"), query.text("resourceVersionMatch"));
    if query.get("sendInitialEvents").is_some() {
        return Err(Failure::invalid_options("sendInitialEvents is forbidden for list"));
    }
    let asked = query.resource_version()?;
    let exact = match matching {
        "" => is_paged,
        "Exact" if token.is_empty() && asked.is_some() => true,
        "NotOlderThan" if token.is_empty() && !query.text("resourceVersion").is_empty() => false,
        _ => {
            let problem =
                "resourceVersionMatch must be Exact or NotOlderThan, with a resourceVersion and no continue";
            return Err(Failure::invalid_options(problem));
        }
    };
    let (version, after) = match asked {
        Some(_) if !token.is_empty() => {
            return Err(Failure::bad_request(
                "specifying resource version is not allowed when using continue",
            ));
        }
        None if !token.is_empty() => {
            read_token(token).ok_or_else(|| Failure::bad_request("invalid continue token"))?
        }
        Some(asked) if exact || asked > store.revision => (asked, String::new()),
        _ => (store.revision, String::new()),
    };
    if version > store.revision {
        return Err(Failure::too_large_version(version, store.revision));
    }
    Ok((version, after))
}

fn read_token(token: &str) -> Option<(u64, String)> {
    let text = String::from_utf8(BASE64.decode(token).ok()?).ok()?;
    let (version, key) = text.split_once(' ')?;
    Some((version.parse().ok()?, key.into()))
}
