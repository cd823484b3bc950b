//! A stand-in on loopback for S3, Google's and Azure's stores and a web server, which can be told to misbehave.
//!
//! It checks no signature. `.ci/stores` has a real server for that.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::support::{Folder, Ran, finish};
use serde_json::Value;

pub const KEY: &str = "MADEUPKEYID";
pub const SECRET: &str = "made-up-secret";
pub const TOKEN: &str = "made-up-token";

/// So that most listings have a second page.
const PAGE: usize = 3;
const DATE: &str = "Thu, 01 Jan 2026 00:00:00 GMT";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The bucket and the key.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    /// How many bytes the answer's body had.
    pub answered: usize,
}

impl Request {
    pub fn is_listing(&self) -> bool {
        self.query.contains_key("list-type") || self.query.get("comp").is_some_and(|what| what == "list")
    }

    pub fn range(&self) -> Option<(usize, usize)> {
        let (first, last) = self.headers.get("range")?.strip_prefix("bytes=")?.split_once('-')?;
        Some((first.parse().unwrap(), last.parse::<usize>().unwrap() + 1))
    }
}

pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Reply {
        Reply { status, headers: Vec::new(), body: body.into() }
    }

    pub fn error(status: u16, code: &str) -> Reply {
        Reply::new(status, format!("<Error><Code>{code}</Code><Message>{KEY} {TOKEN}</Message></Error>"))
    }

    pub fn with(mut self, name: &'static str, value: impl Into<String>) -> Reply {
        self.headers.push((name, value.into()));
        self
    }
}

pub enum Mishap {
    Answer(Reply),
    /// Half of the body, and then the connection closes.
    Cut,
    /// Half of the body, and then nothing.
    Stall,
    /// No answer at all.
    Silence,
    /// The request is carried out, and the connection closes with no answer.
    HangUp,
    /// The whole file, of a length that is not told beforehand.
    NoRanges,
}

pub type Objects = BTreeMap<String, Vec<u8>>;
type Hook = Box<dyn FnMut(&Request, &mut Objects) -> Option<Mishap> + Send>;

#[derive(Default)]
pub struct State {
    pub objects: Objects,
    pub log: Vec<Request>,
    /// The parts of each unfinished upload, by its key.
    pub uploads: BTreeMap<String, BTreeMap<usize, Vec<u8>>>,
    hook: Option<Hook>,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
    pub folder: Folder,
    /// All of rddsh's environment, besides its home.
    pub variables: BTreeMap<&'static str, String>,
}

impl Server {
    pub fn new() -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, state) = (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<State>>::default());
        let shared = state.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || serve(stream, &state));
            }
        });
        // Every address that rddsh could ask is this one.
        let endpoints = [
            "AWS_ENDPOINT_URL",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT",
            "STORAGE_EMULATOR_HOST",
            "AZURE_STORAGE_ENDPOINT",
            "IDENTITY_ENDPOINT",
        ];
        let mut variables: BTreeMap<_, _> = endpoints.map(|name| (name, url.clone())).into();
        variables.extend(["GCE_METADATA_HOST", "GCE_METADATA_IP"].map(|name| (name, url["http://".len()..].into())));
        let made_up = [
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", KEY),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
            ("AWS_SESSION_TOKEN", TOKEN),
            ("GOOGLE_BEARER_TOKEN", TOKEN),
            ("AZURE_ALLOW_HTTP", "true"),
            ("AZURE_STORAGE_SAS_TOKEN", "sv=1&sig=made-up-token"),
        ];
        variables.extend(made_up.map(|(name, value)| (name, value.into())));
        Server { url, state, folder: Folder::new(), variables }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Into the bucket `shop`.
    pub fn put(&self, key: &str, bytes: impl AsRef<[u8]>) -> &Server {
        self.state().objects.insert(format!("shop/{key}"), bytes.as_ref().into());
        self
    }

    /// Puts a file or a folder of the test's own under the same name.
    pub fn upload(&self, name: impl AsRef<Path>) {
        let path = self.folder.path("").join(&name);
        if path.is_dir() {
            path.read_dir().unwrap().for_each(|entry| self.upload(name.as_ref().join(entry.unwrap().file_name())));
        } else {
            self.put(name.as_ref().to_str().unwrap(), std::fs::read(path).unwrap());
        }
    }

    /// It is asked before each answer.
    pub fn on_request(&self, hook: impl FnMut(&Request, &mut Objects) -> Option<Mishap> + Send + 'static) {
        self.state().hook = Some(Box::new(hook));
    }

    /// The requests since this was last asked.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().log)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.folder.command(args);
        command.env_clear().envs(self.folder.environment()).envs(&self.variables);
        command
    }

    pub fn run(&self, args: &[&str], script: &str) -> Ran {
        finish(self.command(args), script)
    }

    pub fn objects(&self, args: &[&str], script: &str) -> Vec<Value> {
        let ran = self.run(&[&["--format", "json"], args].concat(), script);
        assert_eq!(ran.code, Some(0), "{script}\n{}", ran.err);
        ran.objects()
    }

    pub fn value(&self, script: &str) -> Value {
        self.objects(&[], script).pop().unwrap()["value"].clone()
    }

    /// The error has all of `parts`, however its lines are broken, and no secret.
    pub fn fails(&self, script: &str, parts: &[&str]) {
        let ran = self.run(&[], script);
        assert_eq!(ran.code, Some(1), "{script}\n{}{}", ran.out, ran.err);
        let error = ran.err.replace('│', "").split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(parts.iter().all(|part| error.contains(part)), "{parts:?} is not all in\n{}", ran.err);
        assert!(![KEY, SECRET, TOKEN].iter().any(|secret| error.contains(secret)), "{}", ran.err);
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut input = BufReader::new(stream.try_clone()?);
    loop {
        let (mut request, body) = read_request(&mut input)?;
        let mut state = state.lock().unwrap();
        let State { hook, objects, .. } = &mut *state;
        let mut mishap = hook.as_mut().and_then(|hook| hook(&request, objects));
        if let Some(Mishap::NoRanges) = mishap {
            request.headers.remove("range");
        }
        let Reply { status, headers, body } = match mishap.take_if(|mishap| matches!(mishap, Mishap::Answer(_))) {
            Some(Mishap::Answer(reply)) => reply,
            _ => state.answer(&request, body),
        };
        state.log.push(Request { answered: body.len(), ..request });
        drop(state);
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (length, sent) = match mishap {
            Some(Mishap::HangUp) => return Ok(()),
            Some(Mishap::Silence) => return input.read(&mut [0]).map(drop),
            Some(Mishap::NoRanges) => ("Connection: close".into(), body.len()),
            Some(_) => (format!("Content-Length: {}", body.len()), body.len() / 2),
            None => (format!("Content-Length: {}", body.len()), body.len()),
        };
        stream.write_all(format!("HTTP/1.1 {status} X\r\n{headers}{length}\r\n\r\n").as_bytes())?;
        stream.write_all(&body[..sent])?;
        match mishap {
            Some(Mishap::Stall) => return input.read(&mut [0]).map(drop),
            Some(_) => return Ok(()),
            None => {}
        }
    }
}

fn read_request(input: &mut BufReader<TcpStream>) -> io::Result<(Request, Vec<u8>)> {
    let lines: Vec<String> = input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let words: Vec<&str> = lines.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').collect();
    let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
    let pairs = query.split_terminator('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let headers = lines[1..].iter().filter_map(|line| line.split_once(": "));
    let request = Request {
        method: words[0].into(),
        path: decoded(&path[1..]),
        query: pairs.map(|(name, value)| (name.into(), decoded(&value.replace('+', " ")))).collect(),
        headers: headers.map(|(name, value)| (name.to_lowercase(), value.into())).collect(),
        answered: 0,
    };
    let mut body = vec![0; request.headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    input.read_exact(&mut body)?;
    Ok((request, body))
}

fn decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn tag_of(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    format!("\"{:x}\"", hasher.finish())
}

fn tagged(reply: Reply, bytes: &[u8]) -> Reply {
    reply.with("ETag", tag_of(bytes)).with("Last-Modified", DATE)
}

impl State {
    fn answer(&mut self, request: &Request, body: Vec<u8>) -> Reply {
        let (path, has) = (&request.path, |name: &str| request.query.contains_key(name));
        match request.method.as_str() {
            "GET" if request.is_listing() => self.list(request),
            "GET" => self.get(request),
            "POST" if has("uploads") => {
                self.uploads.insert(path.clone(), BTreeMap::new());
                Reply::new(200, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")
            }
            "PUT" if has("uploadId") => {
                let (reply, number) =
                    (tagged(Reply::new(200, ""), &body), request.query["partNumber"].parse().unwrap());
                self.uploads.get_mut(path).map(|parts| parts.insert(number, body));
                reply
            }
            "POST" if has("uploadId") => {
                let Some(parts) = self.uploads.remove(path) else { return Reply::error(404, "NoSuchUpload") };
                self.objects.insert(path.clone(), parts.into_values().collect::<Vec<_>>().concat());
                Reply::new(200, "<CompleteMultipartUploadResult><ETag>1</ETag></CompleteMultipartUploadResult>")
            }
            "DELETE" if has("uploadId") => {
                self.uploads.remove(path);
                Reply::new(204, "")
            }
            "PUT" if !self.meets_conditions(request) => Reply::error(412, "PreconditionFailed"),
            "POST" if has("comp") => self.delete_in_azure(&String::from_utf8_lossy(&body)),
            "PUT" => {
                let reply = tagged(Reply::new(200, ""), &body);
                self.objects.insert(path.clone(), body);
                reply
            }
            "DELETE" => {
                self.objects.remove(path);
                Reply::new(204, "")
            }
            _ => Reply::error(501, "NotImplemented"),
        }
    }

    fn meets_conditions(&self, request: &Request) -> bool {
        let tag = self.objects.get(&request.path).map(|bytes| tag_of(bytes));
        !(request.headers.contains_key("if-none-match") && tag.is_some())
            && request.headers.get("if-match").is_none_or(|expected| Some(expected) == tag.as_ref())
    }

    /// A batch of one.
    fn delete_in_azure(&mut self, batch: &str) -> Reply {
        let target = batch.split_once("DELETE /").unwrap().1.split(['?', ' ']).next().unwrap();
        self.objects.remove(&decoded(target));
        let part = "--b\r\nContent-Type: application/http\r\nContent-ID: 0\r\n\r\nHTTP/1.1 202 Accepted\r\nServer: x\r\n\r\n--b--\r\n";
        Reply::new(202, part).with("Content-Type", "multipart/mixed; boundary=b")
    }

    fn get(&self, request: &Request) -> Reply {
        let Some(bytes) = self.objects.get(&request.path) else { return Reply::error(404, "NoSuchKey") };
        let reply = match request.range().map(|(start, end)| start..end.min(bytes.len())) {
            None => Reply::new(200, &bytes[..]),
            Some(range) if range.is_empty() => Reply::error(416, "InvalidRange"),
            Some(range) => Reply::new(206, &bytes[range.clone()])
                .with("Content-Range", format!("bytes {}-{}/{}", range.start, range.end - 1, bytes.len())),
        };
        tagged(reply, bytes)
    }

    fn list(&self, request: &Request) -> Reply {
        let given = |name: &str| request.query.get(name).cloned().unwrap_or_default();
        let (prefix, after) = (given("prefix"), given("continuation-token") + &given("marker"));
        let bucket = format!("{}/", request.path.trim_end_matches('/'));
        // A folder has no size.
        let mut entries: BTreeMap<&str, Option<usize>> = BTreeMap::new();
        for (path, bytes) in &self.objects {
            let Some(key) = path.strip_prefix(&bucket).filter(|key| key.starts_with(&prefix)) else { continue };
            match key[prefix.len()..].find('/').filter(|_| request.query.contains_key("delimiter")) {
                Some(at) => entries.insert(&key[..=prefix.len() + at], None),
                None => entries.insert(key, Some(bytes.len())),
            };
        }
        entries.retain(|name, _| **name > *after);
        let last = entries.keys().nth(PAGE - 1).filter(|_| entries.len() > PAGE);
        let is_azure = request.query.contains_key("comp");
        let described = |(name, size): (&&str, &Option<usize>)| match (size, is_azure) {
            (None, false) => format!("<CommonPrefixes><Prefix>{name}</Prefix></CommonPrefixes>"),
            (None, true) => format!("<BlobPrefix><Name>{name}</Name></BlobPrefix>"),
            (Some(size), false) => format!(
                "<Contents><Key>{name}</Key><Size>{size}</Size><LastModified>2026-01-01T00:00:00Z</LastModified></Contents>"
            ),
            (Some(size), true) => format!(
                "<Blob><Name>{name}</Name><Properties><Last-Modified>{DATE}</Last-Modified>\
                 <Content-Length>{size}</Content-Length><Content-Type>text/plain</Content-Type></Properties></Blob>"
            ),
        };
        let page: String = entries.iter().take(PAGE).map(described).collect();
        let next = |tag: &str| last.map_or(String::new(), |last| format!("<{tag}>{last}</{tag}>"));
        let text = if is_azure {
            format!("<EnumerationResults><Blobs>{page}</Blobs>{}</EnumerationResults>", next("NextMarker"))
        } else {
            format!("<ListBucketResult>{page}{}</ListBucketResult>", next("NextContinuationToken"))
        };
        Reply::new(200, text)
    }
}
