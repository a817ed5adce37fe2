//! One HTTP request, and when to repeat it.

use std::fmt::Display;
use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, BodyReader, RequestBuilder, Timeout};

use crate::fetch::{Address, Error, Result};

type Response = ureq::http::Response<ureq::Body>;

/// The waits before each new try.
pub(super) const PAUSES: [Duration; 3] =
    [Duration::from_millis(200), Duration::from_millis(800), Duration::from_millis(2000)];
/// A server that asks for a longer wait is given up on, so that the next address gets its turn.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "the other provider, aws-lc, takes minutes to build")]
    let crypto = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(crypto))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .user_agent(concat!("dsgseg/", env!("CARGO_PKG_VERSION")))
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_resolve(Some(Duration::from_secs(5)))
        .timeout_connect(Some(Duration::from_secs(5)))
        .timeout_per_read(Some(Duration::from_secs(60)))
        .build()
        .into()
});

/// Whether `DSGSEG_OFFLINE` forbids the network.
pub fn is_offline() -> bool {
    std::env::var("DSGSEG_OFFLINE").is_ok_and(|value| is_on(&value))
}

/// Whether this value of an environment variable turns a switch on.
pub fn is_on(value: &str) -> bool {
    !matches!(value.to_lowercase().as_str(), "" | "0" | "false" | "no" | "off")
}

/// Repeats `attempt` while its failure is temporary, once for each of the [`PAUSES`].
pub(super) fn with_retries<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for pause in PAUSES {
        match attempt() {
            Err(error @ Error::Temporary { wait, .. }) => {
                let wait = wait.max(pause);
                tracing::warn!("{error}; trying again in {:.1} s", wait.as_secs_f32());
                std::thread::sleep(wait);
            }
            outcome => return outcome,
        }
    }
    attempt()
}

/// What tells one version of a served file from another.
#[derive(Debug, PartialEq)]
pub(super) struct Version {
    pub(super) size: Option<u64>,
    /// The file's ETag, or else its date.
    tag: Option<String>,
}

/// A server's answer, with the file still to be read.
pub(super) struct Answer {
    /// The place in the file of the body's first byte. A server may ignore the range asked for.
    pub(super) start: u64,
    pub(super) version: Version,
    pub(super) body: BodyReader<'static>,
}

impl Address {
    /// A header of the server's own answer, before any redirect. Some mirrors of the model hub name
    /// a file's commit only in answer to HEAD.
    pub fn header(&self, name: &str) -> Option<String> {
        let response = self.send(|url| AGENT.head(url).config().max_redirects(0).build()).ok()?;
        header(&response, name).map(String::from)
    }

    /// Asks for the file, or for a `range` of its bytes such as `500-`, following redirects.
    pub(super) fn get(&self, range: Option<&str>) -> Result<Answer> {
        let response = self.send(|url| match range {
            Some(range) => AGENT.get(url).header("Range", format!("bytes={range}")),
            None => AGENT.get(url),
        })?;
        let (start, size) = match response.status().as_u16() {
            200 => (0, response.body().content_length()),
            206 => content_range(&response)
                .ok_or_else(|| self.failure("the server sent a part without saying which"))?,
            _ => return Err(self.refusal(&response)),
        };
        let tag = header(&response, "etag").or(header(&response, "last-modified"));
        let version = Version { size, tag: tag.map(String::from) };
        Ok(Answer { start, version, body: response.into_body().into_reader() })
    }

    /// A failure of this address that another try may mend.
    pub(super) fn temporary(&self, cause: impl Display, wait: Duration) -> Error {
        Error::Temporary { url: self.url.clone(), cause: cause.to_string(), wait }
    }

    /// Sends the request that `make` builds, unless the network is forbidden. The hub refuses an
    /// expired token even for a public file, so a refused request is sent once more without it.
    fn send(&self, make: impl Fn(&str) -> RequestBuilder<WithoutBody>) -> Result<Response> {
        if is_offline() {
            return Err(self.failure("DSGSEG_OFFLINE is set"));
        }
        let request = || {
            let request = make(&self.url.text);
            match request.uri_ref().and_then(|uri| uri.host()) {
                Some("127.0.0.1" | "localhost") => request.config().proxy(None).build(),
                _ => request,
            }
        };
        if let Some(token) = &self.url.token {
            let sent = request().header("Authorization", format!("Bearer {token}")).call();
            let response = sent.map_err(|error| self.no_answer(error))?;
            if !matches!(response.status().as_u16(), 401 | 403) {
                return Ok(response);
            }
            tracing::debug!("{} refused your token, so it is asked without one", self.url);
        }
        request().call().map_err(|error| self.no_answer(error))
    }

    fn refusal(&self, response: &Response) -> Error {
        let status = response.status().as_u16();
        if !matches!(status, 408 | 429 | 500..) {
            let code = header(response, "x-error-code").map(String::from);
            return Error::Status { url: self.url.clone(), status, code };
        }
        let wait = retry_after(response).or(rate_limit(response)).unwrap_or_default();
        if wait > LONGEST_WAIT {
            let minutes = wait.as_secs() / 60;
            return self.failure(format!("the server asks for a wait of {minutes} minutes"));
        }
        self.temporary(format!("the server answered with status {status}"), wait)
    }

    /// An unreachable host is not tried again, so that a machine with no network fails in seconds.
    fn no_answer(&self, error: ureq::Error) -> Error {
        let lost_connection = [BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof];
        match error {
            ureq::Error::Io(cause) if lost_connection.contains(&cause.kind()) => {
                self.temporary(cause, Duration::ZERO)
            }
            ureq::Error::Io(cause) => self.failure(cause),
            ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => self.failure(error),
            ureq::Error::Timeout(_) => self.temporary(error, Duration::ZERO),
            // The client's own message would quote the address.
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                self.failure("it is no valid HTTP or HTTPS address, or the token is malformed")
            }
            _ => self.failure(crate::hide_credentials(&error.to_string())),
        }
    }
}

/// The first byte and the whole size in `Content-Range: bytes 5-9/10`. The size may be `*`.
fn content_range(response: &Response) -> Option<(u64, Option<u64>)> {
    let (range, size) =
        header(response, "content-range")?.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, size.parse().ok()))
}

/// `Retry-After` holds either seconds or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = header(response, "retry-after")?;
    match value.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

/// The wait for the quotas in `RateLimit` that are used up. In `"resolvers";r=0;t=55`, no requests
/// remain, and more are allowed in 55 seconds.
fn rate_limit(response: &Response) -> Option<Duration> {
    let parameter = |quota: &str, name: &str| -> Option<u64> {
        quota.split(';').find_map(|part| part.trim().strip_prefix(name)?.parse().ok())
    };
    let quotas = header(response, "ratelimit")?.split(',');
    let used_up = quotas.filter(|quota| parameter(quota, "r=").unwrap_or(0) == 0);
    used_up.filter_map(|quota| parameter(quota, "t=")).max().map(Duration::from_secs)
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
