//! Which collection is watched.

use super::client::Client;
use std::fmt;
use std::marker::PhantomData;

/// A kind, as its URL names it.
///
/// With k8s-openapi, that is `ApiResource::new(Pod::API_VERSION, Pod::URL_PATH_SEGMENT)`.
///
/// ```no_run
/// let deployments = kubetide::ApiResource::new("apps/v1", "deployments");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiResource {
    pub(super) group: String,
    pub(super) version: String,
    pub(super) plural: String,
}

impl ApiResource {
    /// `api_version` is as in a manifest, and `plural` is as in `kubectl api-resources`.
    pub fn new(api_version: &str, plural: &str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self { group: group.into(), version: version.into(), plural: plural.into() }
    }
}

/// The objects of one kind, to be read as `K`.
///
/// ```no_run
/// use kubetide::{Api, ApiResource, Client};
///
/// let resource = ApiResource::new("v1", "pods");
/// let pods: Api<serde_json::Value> = Api::namespaced_with(Client::new(""), "default", &resource);
/// ```
pub struct Api<K> {
    pub(super) client: Client,
    pub(super) resource: ApiResource,
    pub(super) namespace: Option<String>,
    object: PhantomData<fn() -> K>,
}

impl<K> Api<K> {
    /// The objects of every namespace, or of a kind that has none.
    pub fn all_with(client: Client, resource: &ApiResource) -> Self {
        Self { client, resource: resource.clone(), namespace: None, object: PhantomData }
    }

    /// The objects of one namespace.
    pub fn namespaced_with(client: Client, namespace: &str, resource: &ApiResource) -> Self {
        Self { namespace: Some(namespace.into()), ..Self::all_with(client, resource) }
    }

    /// Says what is wrong with it, if a request would go astray.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let ApiResource { group, version, plural } = &self.resource;
        let url = &self.client.url;
        let has_start = url.is_empty() || ["/", "http://", "https://"].iter().any(|at| url.starts_with(at));
        let host = url.split_once("//").and_then(|(_, rest)| rest.split('/').next());
        if !has_start || url.contains(['?', '#']) || host.is_some_and(|host| host.contains('@')) {
            Err(
                "the client's URL must be empty or begin with /, http:// or https://, and have no query or password.",
            )
        } else if !(group.is_empty() || is_name(group)) || !is_name(version) || !is_name(plural) {
            Err("name the kind in lower case, as in `ApiResource::new(\"apps/v1\", \"deployments\")`.")
        } else if self.namespace.as_deref().is_some_and(|namespace| !is_name(namespace)) {
            Err("that is not a namespace's name. For every namespace, use `Api::all_with`.")
        } else {
            Ok(())
        }
    }
}

fn is_name(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    text.starts_with(is_plain) && text.chars().all(|letter| is_plain(letter) || matches!(letter, '-' | '.'))
}

// Deriving these two would demand them of `K`.
impl<K> Clone for Api<K> {
    fn clone(&self) -> Self {
        Self { namespace: self.namespace.clone(), ..Self::all_with(self.client.clone(), &self.resource) }
    }
}

impl<K> fmt::Debug for Api<K> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Api").field("resource", &self.resource).field("namespace", &self.namespace).finish()
    }
}
