//! Where a cluster is, and how its requests are authorised.

use super::page;
use crate::proto::Pacing;
use futures_util::future::{FutureExt, LocalBoxFuture};
use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

/// Of a browser's six HTTP/1.1 connections to a host, the rest are left to lists and to the page.
const DEFAULT_MAX_STREAMS: usize = 3;

type HeaderList = Vec<(String, String)>;
type HeaderSource = dyn Fn(bool) -> LocalBoxFuture<'static, Result<HeaderList, String>>;

/// One cluster. Make one and clone it: clones share a rate of retries and the browser's connections.
///
/// ```no_run
/// let client = kubetide::Client::new("/k8s").with_header("Authorization", "Bearer TOKEN");
/// ```
#[derive(Clone)]
pub struct Client {
    /// With no last slash.
    pub(super) url: String,
    headers: HeaderList,
    header_source: Option<Rc<HeaderSource>>,
    max_streams: Option<usize>,
    /// The browser has been seen to reach the server over HTTP/2 or 3.
    is_multiplexed: Rc<Cell<bool>>,
    /// How many requests that may stay open there are.
    streams: Rc<Cell<usize>>,
    pub(super) pacing: Pacing,
}

impl Client {
    /// `url` is what comes before `/api`: `""` for the page's own origin, a path such as `"/k8s"`,
    /// or a whole URL. The browser adds the cookies of the page's own origin.
    pub fn new(url: &str) -> Self {
        Self {
            url: url.trim().trim_end_matches('/').into(),
            headers: Vec::new(),
            header_source: None,
            max_streams: None,
            is_multiplexed: Rc::default(),
            streams: Rc::default(),
            pacing: Pacing::default(),
        }
    }

    /// Sends this header with every request.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Asks `source` for headers before every request. Its argument is `true` if the last answer
    /// was a 401 or a redirect, so that a stored token should be renewed.
    ///
    /// If it fails, its text becomes part of the status's error, and it is asked again later.
    ///
    /// ```no_run
    /// # async fn token(_refresh: bool) -> Result<String, String> { Ok(String::new()) }
    /// let client = kubetide::Client::new("/k8s").with_header_source(|refresh| async move {
    ///     Ok(vec![("Authorization".into(), format!("Bearer {}", token(refresh).await?))])
    /// });
    /// ```
    #[must_use]
    pub fn with_header_source<F>(self, source: impl Fn(bool) -> F + 'static) -> Self
    where
        F: Future<Output = Result<Vec<(String, String)>, String>> + 'static,
    {
        Self { header_source: Some(Rc::new(move |refresh| source(refresh).boxed_local())), ..self }
    }

    /// How many watches may each hold a connection. Further ones take turns, with short requests.
    ///
    /// The default is 3 over HTTP/1.1, where a browser opens only six connections to a host, and no
    /// limit once the browser says that it uses HTTP/2 or 3.
    #[must_use]
    pub fn with_max_streams(self, max_streams: usize) -> Self {
        Self { max_streams: Some(max_streams), ..self }
    }

    pub(super) fn can_refresh(&self) -> bool {
        self.header_source.is_some()
    }

    pub(super) async fn headers(&self, refresh: bool) -> Result<HeaderList, String> {
        let mut headers = self.headers.clone();
        if let Some(source) = &self.header_source {
            headers.extend(source(refresh).await?);
        }
        Ok(headers)
    }

    fn has_room(&self) -> bool {
        if let Some(max_streams) = self.max_streams {
            return self.streams.get() < max_streams;
        }
        if self.streams.get() < DEFAULT_MAX_STREAMS {
            return true;
        }
        // The browser keeps only its first few hundred timings, and a page may clear them.
        self.is_multiplexed.update(|known| known || page::is_multiplexed(&self.url));
        self.is_multiplexed.get()
    }

    /// `None` if every place is taken.
    pub(super) fn take_stream(&self) -> Option<StreamPlace> {
        self.has_room().then(|| {
            self.streams.update(|count| count + 1);
            StreamPlace(self.streams.clone())
        })
    }
}

/// A place among the requests that may stay open. Dropping it frees the place.
pub(super) struct StreamPlace(Rc<Cell<usize>>);

impl Drop for StreamPlace {
    fn drop(&mut self) {
        self.0.update(|count| count - 1);
    }
}

/// The headers are left out, since they may hold a token.
impl fmt::Debug for Client {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Client").finish_non_exhaustive()
    }
}
