//! A fetch body, read in pieces of bounded size.

use super::connection::Input;
use futures::FutureExt;
use js_sys::{ArrayBuffer, Uint8Array};
use std::task::{Context, Poll, ready};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::ReadableStreamDefaultReader;

/// A chunk can be megabytes long. Pieces bound both a task's length and the peak of wasm memory.
const PIECE_BYTES: u32 = 128 << 10;

#[wasm_bindgen]
extern "C" {
    type ReadResult;

    #[wasm_bindgen(method, getter)]
    fn done(this: &ReadResult) -> bool;

    #[wasm_bindgen(method, getter)]
    fn value(this: &ReadResult) -> Chunk;

    /// A caller's stream may give anything, or take its buffer away.
    type Chunk;

    #[wasm_bindgen(method, catch)]
    fn subarray(this: &Chunk, start: u32, end: u32) -> Result<Uint8Array, JsValue>;
}

pub struct Body {
    reader: ReadableStreamDefaultReader,
    read: Option<JsFuture>,
    /// The part of the last chunk that has not been handed on.
    rest: Option<(Chunk, u32)>,
}

impl Body {
    pub fn new(reader: ReadableStreamDefaultReader) -> Self {
        Self { reader, read: None, rest: None }
    }

    pub fn poll(&mut self, cx: &mut Context) -> Poll<Input> {
        let (chunk, start) = match self.rest.take() {
            Some(rest) => rest,
            None => {
                let result =
                    ready!(self.read.get_or_insert_with(|| self.reader.read().into()).poll_unpin(cx));
                self.read = None;
                match result.map(ReadResult::unchecked_from_js) {
                    Ok(result) if result.done() => return Poll::Ready(Input::End),
                    Ok(result) if ArrayBuffer::is_view(&result.value()) => (result.value(), 0),
                    _ => return Poll::Ready(Input::Failure),
                }
            }
        };
        let end = start.saturating_add(PIECE_BYTES);
        let Ok(piece) = chunk.subarray(start, end) else {
            return Poll::Ready(Input::Failure);
        };
        if piece.length() == PIECE_BYTES {
            self.rest = Some((chunk, end));
        }
        Poll::Ready(Input::Data(piece.to_vec()))
    }
}
