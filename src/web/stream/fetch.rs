//! A transport over the global `fetch`. A page may have replaced that, so nothing that it gives or
//! throws is taken to have the usual type.

use super::client::{Client, StreamPlace};
use super::page;
use crate::proto::{Lane, Millis, Need, Request, Response};
use crate::web::transport::{Connection, Input, Transport};
use futures_util::FutureExt;
use js_sys::{Date, Promise, Uint8Array};
use std::cell::Cell;
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{
    AbortController, AbortSignal, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult,
    RequestCache, RequestInit, RequestRedirect, ResponseType,
};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch)]
    fn fetch(url: &str, init: &RequestInit) -> Result<JsValue, JsValue>;
}

pub struct Fetcher {
    pub client: Client,
    /// Why the last request had no headers. The watcher hears only that it failed.
    pub header_problem: Cell<Option<String>>,
}

impl Transport for Rc<Fetcher> {
    type Connection = Fetch;

    fn now(&mut self) -> Millis {
        page::now()
    }

    fn connect(&mut self, need: Need) -> Fetch {
        let stream = need.stream.then(|| self.client.take_stream()).flatten();
        Fetch {
            fetcher: self.clone(),
            stream,
            abort: AbortController::new().ok(),
            reader: None,
            step: Step::Over,
        }
    }
}

impl Fetcher {
    async fn get(&self, request: Request, signal: AbortSignal) -> Result<JsValue, JsValue> {
        let headers = Headers::new()?;
        let problem = self.add_credentials(&headers, request.refresh).await.err();
        if signal.aborted() {
            return Err(JsValue::UNDEFINED);
        }
        if problem.is_some() {
            self.header_problem.set(problem);
            return Err(JsValue::UNDEFINED);
        }
        headers.set("Accept", request.accept)?;
        if request.uncompressed {
            // With a Range, a browser asks for no content coding. The API server ignores the header.
            headers.set("Range", "bytes=0-")?;
        }
        let init = RequestInit::new();
        init.set_headers(&headers);
        init.set_signal(Some(&signal));
        init.set_redirect(RequestRedirect::Manual);
        // Otherwise Chromium makes a request wait behind an open one for the same URL.
        init.set_cache(RequestCache::NoStore);
        let answer = fetch(&format!("{}{}", self.client.url, request.target), &init)?;
        JsFuture::from(Promise::resolve(&answer)).await
    }

    async fn add_credentials(&self, headers: &Headers, refresh: bool) -> Result<(), String> {
        let given = self.client.headers(refresh).await;
        let given = given.map_err(|why| format!("the header source failed ({why}). Sign in again."))?;
        // The browser's own error would quote the value.
        let added = given.iter().try_for_each(|(name, value)| headers.set(name, value));
        added.map_err(|_| {
            "a header is not valid HTTP. Check the token for line breaks and other stray characters.".into()
        })
    }
}

enum Step {
    Head(JsFuture),
    Chunk(JsFuture),
    /// What is left of the last chunk.
    Rest(Uint8Array),
    Over,
}

pub struct Fetch {
    fetcher: Rc<Fetcher>,
    stream: Option<StreamPlace>,
    abort: Option<AbortController>,
    reader: Option<ReadableStreamDefaultReader>,
    step: Step,
}

impl Connection for Fetch {
    /// Short requests wait in the browser's own queue for a connection.
    fn poll_lane(&mut self, _: &mut Context) -> Poll<Lane> {
        Poll::Ready(if self.stream.is_some() { Lane::Stream } else { Lane::Turn })
    }

    fn send(&mut self, request: &Request) {
        let (fetcher, request) = (self.fetcher.clone(), request.clone());
        let signal = self.abort.as_ref().map(AbortController::signal);
        // As a promise it starts without being polled, and runs the header source outside the task.
        let answer =
            future_to_promise(async move { fetcher.get(request, signal.ok_or(JsValue::UNDEFINED)?).await });
        self.step = Step::Head(answer.into());
    }

    fn poll_input(&mut self, cx: &mut Context, buffer: &mut [u8]) -> Poll<Input> {
        let input = match &mut self.step {
            Step::Head(answer) => ready!(answer.poll_unpin(cx)).and_then(|answer| self.take_head(answer)),
            Step::Chunk(read) => ready!(read.poll_unpin(cx)).and_then(|read| {
                let read: ReadableStreamReadResult = read.unchecked_into();
                match read.get_done() {
                    Some(true) => Ok(Input::End),
                    _ => Ok(self.take_piece(read.get_value().dyn_into()?, buffer)),
                }
            }),
            Step::Rest(bytes) => {
                let bytes = bytes.clone();
                Ok(self.take_piece(bytes, buffer))
            }
            Step::Over => Ok(Input::End),
        };
        let input = input.unwrap_or(Input::Failure);
        if matches!(input, Input::End | Input::Failure) {
            self.step = Step::Over;
        }
        Poll::Ready(input)
    }
}

impl Fetch {
    fn take_head(&mut self, answer: JsValue) -> Result<Input, JsValue> {
        let answer: web_sys::Response = answer.dyn_into()?;
        self.reader = answer.body().map(|body| ReadableStreamDefaultReader::new(&body)).transpose()?;
        self.read_on();
        let header =
            |name| answer.headers().get(name).ok().flatten().unwrap_or_default().to_ascii_lowercase();
        let (status, html) = (answer.status(), header("content-type").contains("html"));
        let response = Response {
            status,
            html,
            redirect: answer.type_() == ResponseType::Opaqueredirect
                || (300..400).contains(&status)
                || html && answer.redirected(),
            audited: !header("audit-id").is_empty(),
            compressed: header("content-encoding").contains("gzip"),
            retry_after: delay(&header("retry-after")),
        };
        Ok(Input::Head(response))
    }

    /// Copies as much of `bytes` as fits.
    fn take_piece(&mut self, bytes: Uint8Array, buffer: &mut [u8]) -> Input {
        let length = bytes.length().min(buffer.len() as u32);
        bytes.subarray(0, length).copy_to(&mut buffer[..length as usize]);
        if length < bytes.length() {
            self.step = Step::Rest(bytes.subarray(length, bytes.length()));
        } else {
            self.read_on();
        }
        Input::Data(length as usize)
    }

    fn read_on(&mut self) {
        self.step = self.reader.as_ref().map_or(Step::Over, |reader| Step::Chunk(reader.read().into()));
    }
}

impl Drop for Fetch {
    fn drop(&mut self) {
        // A response that a script made does not end with the signal.
        self.reader.iter().for_each(|reader| ignore(reader.cancel()));
        self.abort.iter().for_each(AbortController::abort);
    }
}

/// Keeps a rejection from being reported as unhandled.
fn ignore(promise: Promise) {
    drop(JsFuture::from(promise));
}

/// A `Retry-After` is seconds or a date.
fn delay(retry_after: &str) -> Option<Millis> {
    let delay = match retry_after.parse::<u32>() {
        Ok(seconds) => f64::from(seconds) * 1000.0,
        Err(_) => Date::parse(retry_after) - Date::now(),
    };
    (delay > 0.0).then_some(delay as Millis)
}
