//! One HTTP request.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Timeout};

use crate::{Error, Result};

const OFFLINE: &str = "DSGSEG_OFFLINE";
const TO_CONNECT: Duration = Duration::from_secs(5);
const TO_HEAR_MORE: Duration = Duration::from_secs(60);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    #[allow(deprecated, reason = "the other provider, aws-lc, takes minutes to build")]
    let crypto = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(crypto))
        .build();
    Agent::config_builder()
        .tls_config(tls)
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

pub(crate) fn is_set(variable: &str) -> bool {
    let value = std::env::var(variable).unwrap_or_default().to_lowercase();
    !matches!(value.as_str(), "" | "0" | "false" | "no" | "off")
}

/// A request that failed.
pub(crate) struct Failure {
    pub(crate) error: Error,
    /// The server is there, and may do better next time.
    pub(crate) passing: bool,
}

/// Asks for `url` from byte `from` on, following redirects.
pub(crate) fn get(
    url: &str,
    token: Option<&str>,
    from: u64,
) -> std::result::Result<Response<Body>, Failure> {
    let mut request = AGENT.get(url);
    if let Some(token) = token {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    if from > 0 {
        request = request.header("Range", format!("bytes={from}-"));
    }
    if request
        .uri_ref()
        .and_then(|uri| uri.host())
        .is_some_and(|host| matches!(host, "127.0.0.1" | "localhost"))
    {
        request = request.config().proxy(None).build();
    }
    request.call().map_err(|error| Failure {
        passing: is_passing(&error),
        error: match error {
            ureq::Error::StatusCode(status) => Error::Status { url: url.into(), status },
            ureq::Error::Io(cause) => Error::Transfer { url: url.into(), cause: cause.to_string() },
            cause => Error::Transfer { url: url.into(), cause: cause.to_string() },
        },
    })
}

pub(crate) fn refuse_if_offline(url: &str) -> Result<()> {
    if is_offline() { Err(Error::Offline { url: url.into(), variable: OFFLINE }) } else { Ok(()) }
}

/// An unreachable host is not among these, so that a machine with no network fails in seconds.
fn is_passing(error: &ureq::Error) -> bool {
    use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    match error {
        ureq::Error::StatusCode(status) => matches!(status, 408 | 429 | 500..),
        ureq::Error::Timeout(stage) => !matches!(stage, Timeout::Resolve | Timeout::Connect),
        ureq::Error::Io(cause) => {
            matches!(cause.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
        }
        _ => false,
    }
}
