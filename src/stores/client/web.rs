//! A file on a web server. Only GET is used, as a signed URL allows nothing else.

use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT_ENCODING, AUTHORIZATION, HeaderMap, HeaderValue, RANGE};
use reqwest::{Method, Request, Url};

use super::fault::{Cause, Fault};
use super::object::{Part, Version};
use super::transport::{Answer, Errand, Transport, fault_of, text_in};

const MOST_REDIRECTS: usize = 10;

static TRANSPORT: LazyLock<Transport> = LazyLock::new(Transport::default);

pub struct Page {
    url: Url,
    /// From the user and password that the URL had.
    login: Option<HeaderValue>,
}

impl Page {
    pub fn at(text: &str) -> Result<Page, Fault> {
        let url = Url::parse(text).map_err(|error| Fault::new(Cause::Lasting, format!("it is not a URL: {error}")))?;
        let login = (!url.username().is_empty()).then(|| {
            let written = format!("{}:{}", url.username(), url.password().unwrap_or(""));
            format!("Basic {}", BASE64_STANDARD.encode(percent_decode_str(&written).collect::<Vec<u8>>()))
        });
        Ok(Page { url: without_user(url), login: login.and_then(|login| login.try_into().ok()) })
    }

    /// With no range, the whole goes to the errand's sink.
    pub async fn get(&self, range: Option<Range<u64>>, errand: &Errand) -> Result<Part, Fault> {
        let mut headers = HeaderMap::from_iter([(ACCEPT_ENCODING, HeaderValue::from_static("identity"))]);
        if let Some(Range { start, end }) = &range {
            headers.insert(RANGE, format!("bytes={start}-{}", end - 1).try_into().expect("it is ASCII"));
        }
        let Answer { headers, body, .. } = self.follow(&headers, errand).await?;
        let len = match range {
            Some(range) => whole_length(&headers, range, body.len() as u64),
            None => text_in(&headers, "content-length").and_then(|len| len.parse().ok()),
        };
        let len = len.ok_or_else(|| Fault::new(Cause::NoRanges, "the server sent another range than was asked for"))?;
        let tag = text_in(&headers, "etag").or(text_in(&headers, "last-modified")).map(String::from);
        Ok(Part { bytes: body, version: Version { len, tag } })
    }

    async fn follow(&self, headers: &HeaderMap, errand: &Errand) -> Result<Answer, Fault> {
        let mut url = self.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let login = self.login.as_ref().filter(|_| url.origin() == self.url.origin());
            let request = || {
                let mut request = Request::new(Method::GET, url.clone());
                *request.headers_mut() = headers.clone();
                request.headers_mut().extend(login.map(|login| (AUTHORIZATION, login.clone())));
                request
            };
            let answer = TRANSPORT.send(request, errand).await.map_err(explained)?;
            if answer.status.is_success() {
                return Ok(answer);
            }
            let next = text_in(&answer.headers, "location").and_then(|next| url.join(next).ok());
            let next = next.ok_or_else(|| fault_of(answer.status, &answer.headers, &[]))?;
            if next.scheme() != "https" && next.scheme() != url.scheme() {
                return Err(Fault::new(Cause::Lasting, "it redirects to an address that has no encryption"));
            }
            url = without_user(next);
        }
        Err(Fault::new(Cause::Lasting, format!("it redirects more than {MOST_REDIRECTS} times")))
    }
}

fn without_user(mut url: Url) -> Url {
    // These fail only for a URL that can have no user.
    let _ = url.set_password(None).and(url.set_username(""));
    url
}

fn explained(fault: Fault) -> Fault {
    if fault.cause != Cause::Refused {
        return fault;
    }
    fault
        .note("a web address is sent with no credentials but those that it holds; if it is signed, it may have expired")
}

/// From `Content-Range: bytes 0-63/1000`, if the answer is all of `asked` that the file has.
fn whole_length(headers: &HeaderMap, asked: Range<u64>, received: u64) -> Option<u64> {
    let (range, len) = text_in(headers, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    let (start, len): (u64, u64) = (range.split_once('-')?.0.parse().ok()?, len.parse().ok()?);
    (start == asked.start && start + received == asked.end.min(len)).then_some(len)
}
