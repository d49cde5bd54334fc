//! Logging the calls that are refused before they reach a room's rules.

use axum::{extract::Request, response::Response};
use http::{HeaderMap, HeaderValue, Method, Uri, header::AUTHORIZATION};

use super::request::from_headers;
use crate::host::{
    rooms::Host,
    rules::{Credentials, Ended, Refusal, operation},
};

/// Marks a refusal that is in the call log already.
#[derive(Clone)]
pub struct Logged;

pub struct Attempt(Method, Uri, Option<HeaderValue>);

impl Attempt {
    pub fn of(request: &Request) -> Self {
        let authorization = request.headers().get(AUTHORIZATION).cloned();
        Self(request.method().clone(), request.uri().clone(), authorization)
    }

    pub fn log_if_turned_away(self, host: &Host, response: &Response) {
        let Self(method, uri, authorization) = self;
        let marks = response.extensions();
        let (Some(refusal), None, Some(authorization)) =
            (marks.get::<Refusal>(), marks.get::<Logged>(), authorization)
        else {
            return;
        };
        let path: Vec<_> = uri.path().split('/').filter(|part| !part.is_empty()).collect();
        if let ["api", "rooms", slug, below @ ..] = &path[..]
            && let Ok(slot) = host.slot(slug)
            && let Ok(call) = from_headers(&HeaderMap::from_iter([(AUTHORIZATION, authorization)]))
        {
            let caller = Credentials { token: call.presented.token, ..Credentials::default() };
            host.log_call(&slot, &caller, operation(method.as_str(), below))
                .end(Ended::Refused(refusal));
        }
    }
}
