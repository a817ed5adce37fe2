//! An address that never shows its credentials.

use std::fmt::{self, Display};

use serde::Deserialize;

/// An HTTP or HTTPS address with its credentials. Only a request gets them: it prints without them.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Url {
    pub(super) text: String,
    #[serde(skip)]
    pub(super) token: Option<String>,
}

impl Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&crate::without_credentials(&self.text))
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}
