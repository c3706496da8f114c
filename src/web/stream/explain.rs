//! Puts what went wrong into words, with the cure.

use super::api::{Api, ApiResource};
use super::changes::Misfits;
use super::error::{Error, ErrorKind};
use crate::proto::{Cause, Fault};

const CHECK_URL: &str = "Check that the client's URL leads to an API server, such as `kubectl proxy`.";
const NARROW: &str = "narrow the watch with a namespace or a selector";

/// What a watch is of.
pub struct Subject {
    resource: ApiResource,
    namespace: Option<String>,
}

impl Subject {
    pub fn of<K>(api: &Api<K>) -> Self {
        Self { resource: api.resource.clone(), namespace: api.namespace.clone() }
    }

    pub fn error(&self, kind: ErrorKind, words: &str) -> Error {
        let place =
            self.namespace.as_ref().map(|name| format!(" in namespace \"{name}\"")).unwrap_or_default();
        Error { kind, http_status: None, message: format!("{}{place}: {words}", self.resource.plural) }
    }

    pub fn fault(&self, fault: &Fault) -> Error {
        let (kind, words) = self.describe(fault);
        Error {
            http_status: Some(fault.http_status).filter(|&status| status != 0),
            ..self.error(kind, &words)
        }
    }

    /// `None` if every object deserializes as the type of this name.
    pub fn misfits(&self, misfits: &Misfits, type_name: &str) -> Option<Error> {
        let (first, why) = misfits.first_key_value()?;
        // serde quotes the value that did not fit.
        let why = if self.resource.plural == "secrets" { String::new() } else { format!(" ({why})") };
        let others = match misfits.len() - 1 {
            0 => String::new(),
            count => format!(" The same goes for {count} more."),
        };
        let cure = "Change the type, or leave the object out with a selector.";
        let words = format!("\"{first}\" does not deserialize as `{type_name}`{why}.{others} {cure}");
        Some(self.error(ErrorKind::Deserialize, &words))
    }

    fn describe(&self, fault: &Fault) -> (ErrorKind, String) {
        use ErrorKind::{Limit, Network, Protocol, Timeout, Unauthorized};
        let (kind, words) = match fault.cause {
            Cause::Api | Cause::Gateway => return self.describe_refusal(fault),
            Cause::Network => (
                Network,
                &*format!(
                    "the connection failed. {CHECK_URL} On another origin, it must allow this one (CORS)."
                ),
            ),
            Cause::CutShort => {
                (Network, "the reply ended too soon. Check the timeouts of any proxy on the way.")
            }
            Cause::NoAnswer => {
                (Timeout, "no answer came in time. Check the server, or raise `connect_timeout`.")
            }
            Cause::Silence => {
                (Timeout, "the server has gone silent. Check the network, and that no proxy buffers replies.")
            }
            Cause::Redirect => {
                (Unauthorized, "the answer is a redirect, as from a login gateway. Sign in again.")
            }
            Cause::WebPage => (Protocol, &*format!("the answer is an HTML page, not JSON. {CHECK_URL}")),
            Cause::Unreadable => {
                (Protocol, &*format!("the answer is not valid Kubernetes JSON. {CHECK_URL}"))
            }
            Cause::TooLarge => {
                (Limit, "an object is too large. Raise `max_object_bytes`, or leave it out with a selector.")
            }
            Cause::TooDeep => (Limit, "an object is nested too deeply. Leave it out with a selector."),
            Cause::TooMany => {
                (Limit, &*format!("there are too many objects. Raise `max_objects`, or {NARROW}."))
            }
            Cause::Behind => (
                Timeout,
                &*format!("changes arrive more slowly than they are made. Use a faster link, or {NARROW}."),
            ),
            Cause::ListExpired => (
                Timeout,
                &*format!(
                    "a list took {} s, and by then the server had forgotten its version. Use a faster link, or {NARROW}.",
                    fault.detail
                ),
            ),
            Cause::EndlessList => (
                Protocol,
                "the pages of a list repeat or stay empty. Check that any proxy passes `continue` on, and caches nothing.",
            ),
        };
        (kind, words.into())
    }

    fn describe_refusal(&self, Fault { cause, http_status, detail, .. }: &Fault) -> (ErrorKind, String) {
        let from_api = *cause == Cause::Api;
        let (kind, cure) = match http_status {
            400 | 422 if from_api => (ErrorKind::Invalid, "Check the label and field selectors."),
            401 => (ErrorKind::Unauthorized, "Sign in again, or give the client a valid token."),
            403 if from_api => (ErrorKind::Forbidden, &*self.grant()),
            403 => (ErrorKind::Forbidden, "Check the proxy's rules, such as kubectl proxy's --accept-hosts."),
            404 => (ErrorKind::NotFound, &*format!("Is this kind installed, at this version? {CHECK_URL}")),
            405 if from_api => (ErrorKind::Invalid, "This kind cannot be watched. Fetch it instead."),
            429 if detail.contains("storage is (re)initializing") => (
                ErrorKind::Throttled,
                "It is still loading this kind into its cache; the watch will try again.",
            ),
            429 => (ErrorKind::Throttled, "It is overloaded; watch less, or wait."),
            500.. => (ErrorKind::Server, "Check that the API server is up and that any proxy can reach it."),
            _ => (ErrorKind::Protocol, CHECK_URL),
        };
        let who = if from_api { "the API server" } else { "a server on the way" };
        let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
        (kind, format!("{who} answered {http_status}{detail}. {cure}"))
    }

    fn grant(&self) -> String {
        let scope =
            if self.namespace.is_some() { "in that namespace" } else { "cluster-wide, or name a namespace" };
        format!("Grant the verbs list and watch on \"{}\" {scope}.", self.resource.plural)
    }
}
