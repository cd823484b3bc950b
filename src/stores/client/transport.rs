//! One request, tried until it has its whole answer or is not worth trying again. It follows no redirect.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use reqwest::header::{CONTENT_LENGTH, CONTENT_RANGE, HeaderMap, RANGE, RETRY_AFTER};
use reqwest::{Certificate, Client, Request, Response, StatusCode, redirect};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::fault::{Cause, Fault, causes};
use super::{lock, variable};
use crate::stores::Traffic;

const ATTEMPTS: u32 = 8;
/// A host that cannot be reached is more often misspelt than busy.
const ATTEMPTS_TO_CONNECT: u32 = 5;
/// Attempts that take long are given up after so many.
const LEAST_ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// An upload has stalled if it is slower than this.
const LEAST_BYTES_A_SECOND: u64 = 32 << 10;
/// For an answer that is no part of an object, such as a page of a listing.
const LONGEST_ANSWER: u64 = 64 << 20;

static IN_FLIGHT: Semaphore = Semaphore::const_new(32);

/// How long a server may be silent.
static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    let given = variable("RDDSH_STORE_TIMEOUT").and_then(|seconds| seconds.parse::<f64>().ok());
    Duration::from_secs_f64(given.filter(|seconds| *seconds > 0.0).unwrap_or(20.0).min(1e6))
});

/// What the sender of a request wants besides its answer.
#[derive(Clone, Default)]
pub struct Errand {
    pub meter: Arc<Mutex<Traffic>>,
    /// The length of the range that is asked for.
    pub most_bytes: Option<u64>,
    /// The body goes here, and not into memory.
    pub sink: Option<Arc<File>>,
}

/// A success or a redirect.
pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

#[derive(Debug, Default)]
pub struct Transport {
    /// A file of certificates to trust besides the system's.
    bundle: Option<String>,
    /// Two clients, as reading the system's certificates takes a while.
    plain: OnceLock<Result<Client, Fault>>,
    secure: OnceLock<Result<Client, Fault>>,
}

impl Transport {
    pub fn trusting(bundle: Option<String>) -> Transport {
        Transport { bundle, ..Transport::default() }
    }

    pub async fn send(&self, request: impl Fn() -> Request, errand: &Errand) -> Result<Answer, Fault> {
        let (mut attempts, mut spent) = (0, Duration::ZERO);
        loop {
            let turn = IN_FLIGHT.acquire().await;
            let (began, mut asked_pause) = (Instant::now(), Duration::ZERO);
            let fault = match self.attempt(request(), errand, &mut asked_pause).await {
                Ok(answer) => return Ok(answer),
                Err(fault) => fault,
            };
            drop(turn);
            if fault.cause == Cause::Changed && attempts > 0 {
                let reason = "the answer to a first attempt was lost, and the object has changed since";
                return Err(Fault::new(Cause::Lasting, reason).help("look at it: it may have the new rows"));
            }
            let Cause::Passing(most) = fault.cause else { return Err(fault) };
            let pause = pause_after(attempts).max(asked_pause.min(*PATIENCE));
            attempts += 1;
            spent += began.elapsed() + pause;
            if attempts >= most || attempts >= LEAST_ATTEMPTS && spent > 2 * *PATIENCE {
                return Err(fault.note(format!("the request was tried {attempts} times")));
            }
            sleep(pause).await;
        }
    }

    async fn attempt(&self, request: Request, errand: &Errand, asked_pause: &mut Duration) -> Result<Answer, Fault> {
        let is_ranged = request.headers().contains_key(RANGE);
        let upload = Duration::from_secs(number_in(request.headers(), CONTENT_LENGTH.as_str()) / LEAST_BYTES_A_SECOND);
        let client = self.client(request.url().scheme() == "https")?;
        lock(&errand.meter).requests += 1;
        let mut response = patiently(*PATIENCE + upload, client.execute(request)).await?;
        let (mut status, mut headers) = (response.status(), response.headers().clone());
        // So rclone's server sends a range.
        if is_ranged && status == StatusCode::OK && headers.contains_key(CONTENT_RANGE) {
            status = StatusCode::PARTIAL_CONTENT;
        }
        if status.is_client_error() || status.is_server_error() {
            *asked_pause = Duration::from_secs(number_in(&headers, RETRY_AFTER.as_str()));
            let start = patiently(*PATIENCE, response.chunk()).await.ok().flatten().unwrap_or_default();
            return Err(fault_of(status, &headers, &start));
        }
        let body = if !status.is_success() {
            Bytes::new()
        } else if is_ranged && status != StatusCode::PARTIAL_CONTENT {
            return Err(Fault::new(Cause::NoRanges, "the server sends no ranges"));
        } else if let Some(sink) = &errand.sink {
            headers.insert(CONTENT_LENGTH, pour(response, sink, errand).await?.into());
            Bytes::new()
        } else {
            gather(response, errand).await?
        };
        Ok(Answer { status, headers, body })
    }

    fn client(&self, is_secure: bool) -> Result<Client, Fault> {
        let make = || {
            // An error means that it is there already.
            #[allow(deprecated, reason = "ring lacks post-quantum algorithms, but the others are a long build of C")]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let builder = Client::builder().redirect(redirect::Policy::none()).http1_only();
            let builder = builder.user_agent(concat!("rddsh/", env!("CARGO_PKG_VERSION")));
            let builder =
                if is_secure { builder.tls_certs_merge(self.certificates()?) } else { builder.tls_certs_only([]) };
            builder.build().map_err(|error| Fault::new(Cause::Lasting, innermost(error)))
        };
        if is_secure { &self.secure } else { &self.plain }.get_or_init(make).clone()
    }

    fn certificates(&self) -> Result<Vec<Certificate>, Fault> {
        let Some(path) = &self.bundle else { return Ok(Vec::new()) };
        let read = std::fs::read(path).ok().and_then(|text| Certificate::from_pem_bundle(&text).ok());
        read.ok_or_else(|| Fault::new(Cause::Lasting, format!("{path} is not a file of certificates")))
    }
}

/// It doubles, and varies so that requests which failed together come back apart.
fn pause_after(earlier_attempts: u32) -> Duration {
    let share = 0.5 + (RandomState::new().hash_one(()) % 512) as f64 / 1024.0;
    (FIRST_PAUSE * 2u32.pow(earlier_attempts)).min(LONGEST_PAUSE).mul_f64(share)
}

pub fn text_in<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn number_in(headers: &HeaderMap, name: &str) -> u64 {
    text_in(headers, name).and_then(|text| text.parse().ok()).unwrap_or(0)
}

async fn gather(mut response: Response, errand: &Errand) -> Result<Bytes, Fault> {
    let mut body = Vec::with_capacity(errand.most_bytes.unwrap_or(0) as usize);
    while let Some(chunk) = patiently(*PATIENCE, response.chunk()).await? {
        lock(&errand.meter).bytes += chunk.len() as u64;
        if (body.len() + chunk.len()) as u64 > errand.most_bytes.unwrap_or(LONGEST_ANSWER) {
            return Err(Fault::new(Cause::NoRanges, "the server sent more than was asked for"));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}

/// Gives the body's length.
async fn pour(mut response: Response, sink: &File, errand: &Errand) -> Result<u64, Fault> {
    let mut len = 0;
    sink.set_len(0)?;
    while let Some(chunk) = patiently(*PATIENCE, response.chunk()).await? {
        lock(&errand.meter).bytes += chunk.len() as u64;
        sink.write_all_at(&chunk, len)?;
        len += chunk.len() as u64;
    }
    Ok(len)
}

async fn patiently<T>(patience: Duration, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Fault> {
    let Ok(ended) = timeout(patience, step).await else {
        let fault = Fault::new(Cause::Passing(ATTEMPTS), format!("the server was silent for {patience:?}"));
        return Err(fault.help("RDDSH_STORE_TIMEOUT says how many seconds to wait"));
    };
    ended.map_err(|error| {
        let (is_connect, is_builder) = (error.is_connect(), error.is_builder());
        let reason = innermost(error);
        if reason.contains("certificate") {
            Fault::new(Cause::Lasting, format!("the server's certificate is not trusted: {reason}"))
                .help("to trust an authority of your own, name its certificate in SSL_CERT_FILE")
        } else if is_connect {
            Fault::new(Cause::Passing(ATTEMPTS_TO_CONNECT), format!("the server cannot be reached: {reason}"))
        } else if is_builder {
            Fault::new(Cause::Lasting, reason)
        } else {
            Fault::new(Cause::Passing(ATTEMPTS), format!("the connection was dropped: {reason}"))
        }
    })
}

fn innermost(error: reqwest::Error) -> String {
    causes(&error.without_url()).last().map_or(String::new(), ToString::to_string)
}

/// Of the body only the error's code is taken, as the rest may repeat the request's key and signature.
pub fn fault_of(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Fault {
    let body = String::from_utf8_lossy(body);
    let code = body.split_once("<Code>").and_then(|(_, rest)| Some(rest.split_once('<')?.0));
    let code = code.filter(|code| code.len() <= 48 && code.chars().all(|letter| letter.is_ascii_alphabetic()));
    let region = text_in(headers, "x-amz-bucket-region")
        .filter(|region| region.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-'));
    let cause = match (status.as_u16(), code) {
        (404, Some("NoSuchBucket" | "ContainerNotFound")) | (501, _) => Cause::Lasting,
        (404 | 410, _) => Cause::Missing,
        (408 | 429 | 500.., _) | (400, Some("RequestTimeout")) => Cause::Passing(ATTEMPTS),
        (300..=400, _) if let Some(region) = region => Cause::Region(region.into()),
        (400 | 401 | 403, _) => Cause::Refused,
        (412, _) | (409, Some("BlobAlreadyExists" | "ConditionalRequestConflict")) => Cause::Changed,
        (416, _) => Cause::PastTheEnd,
        _ => Cause::Lasting,
    };
    Fault::new(
        cause,
        format!("the server answered {status}{}", code.map_or(String::new(), |code| format!(" ({code})"))),
    )
}
