//! What is asked of the API server, and over which kind of connection.

use super::clock::Millis;
use super::json;
use super::shape::Shape;

/// Those that end in `.k8s.io`, as the groups of some CRDs do too.
const BUILT_IN_GROUPS: &[&str] = &[
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    #[default]
    Object,
    Metadata,
    Table,
    /// A Table whose rows carry only their objects' metadata.
    MetadataTable,
}

/// One collection in one namespace, or in all. An empty string means "none".
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Query {
    pub group: String,
    pub version: String,
    pub plural: String,
    pub kind: String,
    pub namespace: String,
    pub label_selector: String,
    pub field_selector: String,
    pub form: Form,
    pub shape: Shape,
    pub managed_fields: bool,
}

/// Which lanes the next request could use. `Lane::Turn` always serves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Need {
    pub stream: bool,
    pub socket: bool,
    /// It is part of a full list, of which few should run at once.
    pub list: bool,
}

impl Need {
    /// What a page of a list needs.
    pub const PAGE: Self = Self { stream: false, socket: false, list: true };
}

/// What the connection budget granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// A fetch that may stay open.
    Stream,
    Socket,
    /// A fetch that must be short, since others are waiting.
    Turn,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The path and query, below the base URL.
    pub target: String,
    pub accept: &'static str,
    /// The last answer was a 401 or a redirect.
    pub refresh: bool,
    /// Ask for an answer with no compression. A browser does so if given the header `Range: bytes=0-`.
    ///
    /// A server that compresses a watch may start a new gzip member at each flush, and browsers drop
    /// all but the first.
    pub uncompressed: bool,
}

/// The head of an answer. An opened WebSocket counts as a 200.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Response {
    pub status: u16,
    pub html: bool,
    /// It is a redirect, or a web page reached by one.
    pub redirect: bool,
    /// It has the `Audit-Id` that an API server puts on every answer.
    pub audited: bool,
    /// It has a `Content-Encoding`.
    pub compressed: bool,
    pub retry_after: Option<Millis>,
}

pub(super) enum Ask<'a> {
    Page {
        limit: Option<u64>,
        token: &'a str,
    },
    /// A list with no optional parameter. The server may page it all the same.
    PlainList {
        token: &'a str,
    },
    /// The cheapest list that gives the server's present version. With selectors, a server that has
    /// no watch cache would read objects until one passed them.
    Version,
    /// A list that a watch cache answers with its own version, without asking etcd, and with no object.
    CacheVersion,
    Watch {
        from: &'a str,
        seconds: u64,
        bookmarks: bool,
    },
}

impl Ask<'_> {
    /// The first object, and the count.
    pub const SAMPLE: Self = Self::Page { limit: Some(1), token: "" };

    /// Plain JSON comes last, for aggregated APIs that serve no other form.
    pub fn accept(&self, form: Form) -> &'static str {
        match (form, self) {
            (Form::Metadata, Ask::Watch { .. }) => {
                "application/json;as=PartialObjectMetadata;v=v1;g=meta.k8s.io,application/json"
            }
            (Form::Metadata, _) | (_, Ask::Version | Ask::CacheVersion) => {
                "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io,application/json"
            }
            (Form::Object, _) => "application/json",
            _ => "application/json;as=Table;v=v1;g=meta.k8s.io,application/json",
        }
    }
}

impl Query {
    pub(super) fn api_version(&self) -> String {
        let slash = if self.group.is_empty() { "" } else { "/" };
        [&*self.group, slash, &self.version].concat()
    }

    /// Whether the server must read objects to tell if they are wanted. A name is a key in etcd.
    pub(super) fn is_filtered(&self) -> bool {
        !self.label_selector.is_empty() || !self.field_selector.is_empty() && !self.selects_name()
    }

    /// Whether a CRD may define the kind. Such a group has a dot, and is none of the server's own.
    #[inline(never)]
    pub(super) fn may_be_custom(&self) -> bool {
        let own = self.group.strip_suffix(".k8s.io").is_some_and(|name| BUILT_IN_GROUPS.contains(&name));
        self.group.contains('.') && !own
    }

    fn selects_name(&self) -> bool {
        self.field_selector.starts_with("metadata.name=") && !self.field_selector.as_bytes().contains(&b',')
    }

    pub(super) fn target(&self, ask: &Ask, form: Form) -> String {
        let mut url = Url(Vec::new());
        url.add(if self.group.is_empty() { "/api" } else { "/apis" });
        url.add_text("/", &self.group);
        url.add_text("/", &self.version);
        url.add_text("/namespaces/", &self.namespace);
        url.add_text("/", &self.plural);
        let path_length = url.0.len();
        match *ask {
            Ask::Page { limit, token } => {
                // A browser's User-Agent would get the list indented, at over twice the size.
                url.add("&pretty=false");
                if let Some(limit) = limit {
                    url.add_number("&limit=", limit);
                }
                url.add_text("&continue=", token);
            }
            Ask::PlainList { token } => url.add_text("&continue=", token),
            Ask::Version => url.add("&pretty=false&limit=1"),
            Ask::CacheVersion => url.add("&pretty=false&limit=1&resourceVersion=0"),
            Ask::Watch { from, seconds, bookmarks } => {
                url.add(if bookmarks { "&watch=1&allowWatchBookmarks=true" } else { "&watch=1" });
                url.add_number("&timeoutSeconds=", seconds);
                url.add_text("&resourceVersion=", from);
            }
        }
        if !matches!(ask, Ask::Version) {
            url.add_text("&labelSelector=", &self.label_selector);
            url.add_text("&fieldSelector=", &self.field_selector);
        }
        // A watch cache may ignore the limit, so a name that no object can have keeps the list empty.
        if matches!(ask, Ask::CacheVersion) && !self.selects_name() {
            url.add(if self.field_selector.is_empty() { "&fieldSelector=" } else { "%2C" });
            url.add("metadata.name%3D-");
        }
        let is_probe = matches!(ask, Ask::Version | Ask::CacheVersion);
        url.add(match form {
            Form::Table if !is_probe => "&includeObject=Object",
            Form::MetadataTable if !is_probe => "&includeObject=Metadata",
            _ => "",
        });
        if let Some(separator) = url.0.get_mut(path_length) {
            *separator = b'?';
        }
        String::from_utf8(url.0).unwrap_or_default()
    }
}

struct Url(Vec<u8>);

impl Url {
    fn add(&mut self, syntax: &str) {
        self.0.extend_from_slice(syntax.as_bytes());
    }

    fn add_number(&mut self, syntax: &str, number: u64) {
        self.add(syntax);
        json::push_number(&mut self.0, number);
    }

    /// Adds nothing for an empty `text`.
    fn add_text(&mut self, syntax: &str, text: &str) {
        if !text.is_empty() {
            self.add(syntax);
        }
        for byte in text.bytes() {
            if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
                self.0.push(byte);
            } else {
                let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble & 15)];
                self.0.extend_from_slice(&[b'%', digit(byte >> 4), digit(byte)]);
            }
        }
    }
}
