//! One HTTP request, and when to repeat it.

use std::io::{self, Read};
use std::sync::{Arc, LazyLock, Once};
use std::time::{Duration, SystemTime};

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, BodyReader, RequestBuilder, Timeout};

use crate::fetch::{Address, Error, Result};

type Request = RequestBuilder<WithoutBody>;

const OFFLINE: &str = "DSGSEG_OFFLINE";
const TO_CONNECT: Duration = Duration::from_secs(5);
const TO_HEAR_MORE: Duration = Duration::from_secs(60);
/// The waits before each new try.
pub(crate) const PAUSES: [Duration; 3] =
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
        .timeout_resolve(Some(TO_CONNECT))
        .timeout_connect(Some(TO_CONNECT))
        .timeout_per_read(Some(TO_HEAR_MORE))
        .build()
        .into()
});

/// Whether `DSGSEG_OFFLINE` forbids the network.
pub fn is_offline() -> bool {
    is_set(OFFLINE)
}

/// Whether an environment variable that works as a switch is on.
pub fn is_set(variable: &str) -> bool {
    let value = std::env::var(variable).unwrap_or_default().to_lowercase();
    !matches!(value.as_str(), "" | "0" | "false" | "no" | "off")
}

/// A request or a transfer that failed.
pub(crate) struct Failure {
    pub(crate) error: Error,
    /// The least wait before another try, or `None` if another try would fail too.
    pub(crate) retry_after: Option<Duration>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { error: error.into(), retry_after: None }
    }
}

impl Failure {
    /// The connection broke while the file was arriving.
    pub(crate) fn cut_short(address: &Address, received: u64, cause: io::Error) -> Self {
        let error = Error::CutShort { url: address.url.clone(), received, cause };
        Self { error, retry_after: Some(Duration::ZERO) }
    }
}

/// Counts the failures in a row.
#[derive(Default)]
pub(crate) struct Retries(usize);

impl Retries {
    pub(crate) fn wait_or_give_up(
        &mut self,
        Failure { error, retry_after }: Failure,
    ) -> Result<()> {
        let Some((asked, &pause)) = retry_after.zip(PAUSES.get(self.0)) else { return Err(error) };
        let wait = asked.max(pause);
        tracing::warn!("{error}; trying again in {:.1} s", wait.as_secs_f32());
        self.0 += 1;
        std::thread::sleep(wait);
        Ok(())
    }
}

/// A server's answer, with the file still to be read.
pub(crate) struct Answer {
    /// The place in the file of the body's first byte. A server may ignore the range asked for.
    pub(crate) start: u64,
    /// The size of the whole file.
    pub(crate) size: Option<u64>,
    /// Changes when the file does: its ETag, or else its date.
    pub(crate) version: Option<String>,
    pub(crate) body: BodyReader<'static>,
}

impl Answer {
    /// Reads the first bytes of the file, and refuses a web page in its place.
    pub(crate) fn read_start(
        &mut self,
        address: &Address,
    ) -> std::result::Result<Vec<u8>, Failure> {
        let mut start = Vec::new();
        // A transfer that breaks here is noticed by the next read, after these bytes are stored.
        let read = (&mut self.body).take(256).read_to_end(&mut start);
        match read {
            Err(cause) if start.is_empty() => Err(Failure::cut_short(address, 0, cause)),
            _ if crate::is_web_page(&start) => {
                Err(Error::WebPage { origin: address.url.clone() }.into())
            }
            _ => Ok(start),
        }
    }
}

/// Sends the request that `make` builds for the address, unless the network is forbidden.
///
/// The hub refuses an expired token even for a public file. So a request that is refused with a token
/// is sent once more without it.
fn send(
    address: &Address,
    make: impl Fn(&str) -> Request,
) -> std::result::Result<Response<Body>, Failure> {
    if is_offline() {
        return Err(Error::Offline { url: address.url.clone(), variable: OFFLINE }.into());
    }
    let call = |token: Option<&String>| {
        let mut request = make(&address.secrets.url);
        if let Some(token) = token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let host = request.uri_ref().and_then(|uri| uri.host());
        if host.is_some_and(|host| matches!(host, "127.0.0.1" | "localhost")) {
            request = request.config().proxy(None).build();
        }
        request.call().map_err(|error| no_answer(&address.url, error))
    };
    let is_refused = |response: &Response<Body>| matches!(response.status().as_u16(), 401 | 403);
    let response = call(address.secrets.token.as_ref())?;
    if address.secrets.token.is_none() || !is_refused(&response) {
        return Ok(response);
    }
    let response = call(None)?;
    if !is_refused(&response) {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| {
            tracing::warn!(
                "the server refused your token, so {} is fetched without it",
                address.url
            );
        });
    }
    Ok(response)
}

/// A header of the server's own answer, before any redirect. Some mirrors of the model hub name a file's commit
/// only in answer to HEAD.
pub(crate) fn first_header(address: &Address, name: &str) -> Option<String> {
    let response = send(address, |url| AGENT.head(url).config().max_redirects(0).build()).ok()?;
    header(&response, name).map(str::to_owned)
}

/// Asks for a file, or for a `range` of its bytes such as `500-`, following redirects.
pub(crate) fn get(address: &Address, range: Option<&str>) -> std::result::Result<Answer, Failure> {
    let url = &address.url;
    let response = send(address, |url| match range {
        Some(range) => AGENT.get(url).header("Range", format!("bytes={range}")),
        None => AGENT.get(url),
    })?;
    if !response.status().is_success() {
        return Err(refusal(url, &response));
    }
    let (start, size) = match header(&response, "content-range").and_then(content_range) {
        Some(part) => part,
        None if response.status() == 206 => {
            let cause = "the server sent part of the file without saying which".into();
            return Err(Error::Transfer { url: url.clone(), cause }.into());
        }
        None => (0, response.body().content_length()),
    };
    let version = header(&response, "etag").or(header(&response, "last-modified"));
    let version = version.map(str::to_owned);
    Ok(Answer { start, size, version, body: response.into_body().into_reader() })
}

/// The first byte and the whole size in `bytes 5-9/10`. The size may be `*`.
fn content_range(value: &str) -> Option<(u64, Option<u64>)> {
    let (range, size) = value.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, size.parse().ok()))
}

fn refusal(url: &str, response: &Response<Body>) -> Failure {
    let (url, status) = (url.to_owned(), response.status().as_u16());
    if !matches!(status, 408 | 429 | 500..) {
        return Error::Status { url, status }.into();
    }
    let quotas = response.headers().get_all("ratelimit").iter().filter_map(|it| it.to_str().ok());
    let until_renewed = || quotas.flat_map(|it| it.split(',')).filter_map(wait_for_quota).max();
    match header(response, "retry-after")
        .and_then(wait_of)
        .or_else(until_renewed)
        .unwrap_or_default()
    {
        wait if wait > LONGEST_WAIT => {
            let cause = format!("the server asks for a wait of {} minutes", wait.as_secs() / 60);
            Error::Transfer { url, cause: cause.into() }.into()
        }
        wait => Failure { error: Error::Status { url, status }, retry_after: Some(wait) },
    }
}

/// `Retry-After` holds either seconds or a date.
fn wait_of(value: &str) -> Option<Duration> {
    let until_date =
        || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.parse().ok().map(Duration::from_secs).or_else(until_date)
}

/// The wait for a quota in a `RateLimit` header, if that quota is used up. In `"resolvers";r=0;t=55`,
/// no requests remain, and more are allowed in 55 seconds.
fn wait_for_quota(quota: &str) -> Option<Duration> {
    let parameter =
        |name| quota.split(';').find_map(|part| part.trim().strip_prefix(name)?.parse().ok());
    parameter("t=")
        .filter(|_| parameter("r=").is_none_or(|left| left == 0))
        .map(Duration::from_secs)
}

/// An unreachable host is not tried again, so that a machine with no network fails in seconds.
fn no_answer(url: &str, error: ureq::Error) -> Failure {
    use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let (is_passing, cause): (_, crate::Cause) = match error {
        ureq::Error::Io(cause) => (
            matches!(
                cause.kind(),
                BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
            ),
            cause.into(),
        ),
        ureq::Error::Timeout(stage) => {
            (!matches!(stage, Timeout::Resolve | Timeout::Connect), error.into())
        }
        // The client's own message would quote the address.
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
            (false, "it is no valid HTTP or HTTPS address, or the token is malformed".into())
        }
        ureq::Error::Protocol(cause) => (false, crate::hide_credentials(&cause.to_string()).into()),
        _ => (false, error.into()),
    };
    let error = Error::Transfer { url: url.into(), cause };
    Failure { error, retry_after: is_passing.then_some(Duration::ZERO) }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::test_support::{Server, ok, reply};

    #[test]
    fn retry_after_sets_the_wait_unless_it_is_too_long() {
        let in_a_minute = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(90));
        let wait = |value: &str| {
            let server = Server::start(vec![reply(429, &format!("Retry-After: {value}\r\n"), b"")]);
            let failure = get(&Address::new(server.url("file")), None).err().unwrap();
            failure.retry_after.map(|wait| wait.as_secs())
        };
        assert_eq!([wait("7"), wait("soon"), wait("86400")], [Some(7), Some(0), None]);
        assert!((30..=90).contains(&wait(&in_a_minute).unwrap()));
    }

    #[test]
    fn a_used_up_quota_sets_the_wait() {
        let wait = |headers: &str| {
            let server = Server::start(vec![reply(429, &format!("{headers}\r\n"), b"")]);
            let failure = get(&Address::new(server.url("file")), None).err().unwrap();
            failure.retry_after.map(|wait| wait.as_secs())
        };
        assert_eq!(wait("RateLimit: \"resolvers\";r=0;t=55"), Some(55));
        assert_eq!(wait("RateLimit: \"api\";r=9;t=200, \"resolvers\"; t=7; r=0"), Some(7));
        assert_eq!(wait("RateLimit: \"resolvers\";r=0;t=55\r\nRetry-After: 3"), Some(3));
        assert_eq!(wait("RateLimit: \"resolvers\";r=0;t=86400"), None);
    }

    #[test]
    fn a_stale_token_does_not_block_a_public_file() {
        let server = Server::start(vec![reply(401, "", b""), ok(b"hello")]);
        let address = Address::new(server.url("file")).with_token(Some("stale".into()));
        assert_eq!(address.ask().unwrap(), Some(5));
        let has_token = |request: &String| request.contains("authorization: bearer stale");
        assert_eq!(Vec::from_iter(server.requests().iter().map(has_token)), [true, false]);
    }
}
