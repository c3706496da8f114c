//! From a request's method and path to the code that answers it.

use crate::bodies::Body;
use crate::discovery;
use crate::form::Form;
use crate::http::{JSON, Query, Request, Response};
use crate::kinds::Kind;
use crate::list::List;
use crate::object::{Versioned, key};
use crate::selector::Selector;
use crate::server::Server;
use crate::status::{Failure, Result};
use crate::time::Millis;
use crate::watch::Watcher;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::rc::Rc;

/// What a path points at. The namespace and the name are empty where it has none.
pub struct Target<'a> {
    pub kind: Rc<Kind>,
    pub namespace: &'a str,
    pub name: &'a str,
    pub is_status: bool,
}

impl Server {
    pub fn handle(&mut self, request: &Request, now: Millis) -> Response {
        let mut retry_after = None;
        let (status, content_type, body) = self.route(request, now).unwrap_or_else(|failure| {
            retry_after = failure.retry_after();
            (failure.code, JSON, Body::Text(failure.to_json() + "\n"))
        });
        let is_watch = matches!(body, Body::Watch(_));
        Response { status, content_type, retry_after, is_watch, body: self.bodies.add(body) }
    }

    fn route(&mut self, request: &Request, now: Millis) -> Result<(u16, &'static str, Body)> {
        let (path, query) = request.target.split_once('?').unwrap_or((request.target, ""));
        let parts = path.split('/').filter(|part| !part.is_empty());
        let decoded: Vec<_> = parts.map(|part| percent_decode_str(part).decode_utf8_lossy()).collect();
        let path: Vec<&str> = decoded.iter().map(|part| &**part).collect();
        let target = match &path[..] {
            ["api", version, rest @ ..] if !rest.is_empty() => self.target("", version, rest),
            ["apis", group, version, rest @ ..] if !rest.is_empty() => self.target(group, version, rest),
            _ if request.method != "GET" => return Err(Failure::wrong_method()),
            ["healthz" | "livez" | "readyz"] => {
                return Ok((200, "text/plain", Body::Text("ok".into())));
            }
            _ => {
                let found =
                    discovery::document(&self.kinds, &path, discovery::wants_aggregated(request.accept));
                let (content_type, document) = found.ok_or_else(Failure::no_route)?;
                return Ok((200, content_type, Body::Text(format!("{document}\n"))));
            }
        };
        let (target, query) = (target.ok_or_else(Failure::no_route)?, Query::parse(query));
        let body = match (request.method, target.name) {
            ("GET", "") => self.read_collection(&target, request, &query, now)?,
            ("DELETE", "") => self.delete_collection(&target, request, &query, now)?,
            _ => {
                let mut form = Form::negotiate(&target.kind, request.accept, &query, false)?;
                let item = self.serve_object(&target, request, &query, now)?;
                let mut json = String::new();
                form.write_one(&mut json, &item, now);
                Body::Text(json + "\n")
            }
        };
        Ok((if request.method == "POST" { 201 } else { 200 }, JSON, body))
    }

    fn target<'a>(&self, group: &str, version: &str, path: &[&'a str]) -> Option<Target<'a>> {
        let (namespace, path) = match path {
            ["namespaces", namespace, rest @ ..] if !matches!(rest, [] | ["status"]) => (*namespace, rest),
            _ => ("", path),
        };
        let (plural, name, is_status) = match *path {
            [plural] => (plural, "", false),
            [plural, name] => (plural, name, false),
            [plural, name, "status"] => (plural, name, true),
            _ => return None,
        };
        let kind = self.kinds.by_path(group, version, plural)?;
        let in_scope =
            if kind.namespaced { !namespace.is_empty() || name.is_empty() } else { namespace.is_empty() };
        (in_scope && (kind.has_status || !is_status)).then_some(Target { kind, namespace, name, is_status })
    }

    fn read_collection(
        &self,
        target: &Target,
        request: &Request,
        query: &Query,
        now: Millis,
    ) -> Result<Body> {
        let is_watch = query.flag("watch");
        let form = Form::negotiate(&target.kind, request.accept, query, !is_watch)?;
        let selector = Selector::parse(&target.kind, target.namespace, query)?;
        if is_watch {
            Watcher::open(&self.store, form, selector, query, self.streaming_lists, now).map(Body::Watch)
        } else {
            query.integer("timeoutSeconds")?;
            List::open(&self.store, form, &selector, query).map(Body::List)
        }
    }

    fn delete_collection(
        &mut self,
        target: &Target,
        request: &Request,
        query: &Query,
        now: Millis,
    ) -> Result<Body> {
        if target.kind.namespaced && target.namespace.is_empty() {
            return Err(Failure::wrong_method());
        }
        let options = delete_options(request, query)?;
        let selector = Selector::parse(&target.kind, target.namespace, query)?;
        let list = List::open(&self.store, Form::whole(&target.kind), &selector, &Query::parse(""))?;
        let all = self.store.at(&target.kind.resource, self.store.revision, &selector.prefix, "")?;
        let doomed: Vec<_> = all.into_iter().filter(|item| selector.matches(&item.object)).cloned().collect();
        for item in doomed {
            self.delete(&target.kind, item, &options, now)?;
        }
        Ok(Body::List(list))
    }

    fn serve_object(
        &mut self,
        target: &Target,
        request: &Request,
        query: &Query,
        now: Millis,
    ) -> Result<Versioned> {
        let Target { kind, namespace, name, .. } = target;
        refuse_dry_run(query.get("dryRun").is_some())?;
        let current = self.store.get(&kind.resource, &key(namespace, name)).cloned();
        let current = current.ok_or_else(|| Failure::not_found(kind, name));
        match (request.method, name.is_empty()) {
            ("POST", true) if kind.namespaced != namespace.is_empty() => {
                self.create(target, request.json(JSON)?, now)
            }
            ("GET", false) => current,
            ("PUT", false) => self.replace(target, request.json(JSON)?, &current?, now),
            ("PATCH", false) => {
                self.patch(target, request.json("application/merge-patch+json")?, &current?, now)
            }
            ("DELETE", false) if !target.is_status => {
                self.delete(kind, current?, &delete_options(request, query)?, now)
            }
            _ => Err(Failure::wrong_method()),
        }
    }
}

fn delete_options(request: &Request, query: &Query) -> Result<Value> {
    let options = if request.body.is_empty() { Value::Null } else { request.json(JSON)? };
    refuse_dry_run(query.get("dryRun").is_some() || !options["dryRun"].is_null())?;
    Ok(options)
}

/// Ignoring the option would carry out a write that the caller only meant to try.
fn refuse_dry_run(asked: bool) -> Result<()> {
    if asked { Err(Failure::bad_request("the in-memory server has no dry run")) } else { Ok(()) }
}
