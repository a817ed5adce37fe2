//! The names of runs and test sets.

use std::fmt;

use serde::{Deserialize, Serialize};

const ID_DIGITS: usize = 16;

/// The name of a run or a test set: 16 hexadecimal digits of a hash, and so a safe file name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl Id {
    pub(crate) fn of_hash(hex: &str) -> Self {
        Self(hex.chars().take(ID_DIGITS).collect())
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(text))
        } else {
            Err(format!("`{text}` is not {ID_DIGITS} hexadecimal digits"))
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
