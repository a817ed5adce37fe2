//! A vector source's availability and identity, found without loading its vectors.

use std::path::Path;

use dsgseg_io::Fingerprint;

use crate::file::FileTable;
use crate::source::{VectorSource, addresses};
use crate::{Result, spelling};

/// What must be downloaded before `source` can be used, or `None` if it is ready. Uses no network.
pub fn availability(source: &str, cache: &Path) -> Result<Option<String>> {
    Ok(match VectorSource::parse(source)? {
        VectorSource::File(file) if !file.path(cache).is_file() => {
            let urls = Vec::from_iter(addresses(source)?.into_iter().map(|address| address.url));
            Some(format!("{source} (1.7 GB) from {}", urls.join(" or ")))
        }
        VectorSource::Model(model) if Path::new(model).is_dir() => {
            crate::hub::weights(model, cache)?;
            crate::hub::tokenizer(model, cache)?;
            None
        }
        VectorSource::Model(model) if !crate::hub::is_at_hand(model, cache) => {
            Some(format!("{model} from the model hub"))
        }
        _ => None,
    })
}

/// Checks that a source could be downloaded, without downloading it.
pub fn ask(source: &str) -> Result<()> {
    match VectorSource::parse(source)? {
        VectorSource::Model(model) => Ok(crate::hub::ask(model)?),
        _ => Ok(dsgseg_io::fetch::first_that_answers(&addresses(source)?).map(drop)?),
    }
}

/// A digest of the source's content that does not depend on its path. Downloads it if need be.
///
/// A model's digest covers all of its weights, so it also identifies BERT used as an encoder.
pub fn identity(source: &str, cache: &Path) -> Result<String> {
    match VectorSource::parse(source)? {
        VectorSource::File(file) => {
            Ok(FileTable::open(&file.fetch(cache)?, None, cache)?.identity())
        }
        VectorSource::Model(model) => Ok(Fingerprint::new()
            .add(crate::hub::tokenizer(model, cache)?.identity())
            .add(crate::hub::weights(model, cache)?.identity()?)
            .hex()),
        VectorSource::Hashed => Ok(spelling::IDENTITY.to_owned()),
    }
}
