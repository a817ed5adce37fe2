//! Finding one file of a model, and downloading it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use dsgseg_io::fetch::Address;
use dsgseg_io::{Lock, path_variable};
use hf_hub::Cache;

use crate::hub::integrity::{is_intact, write_receipt};
use crate::hub::{Error, Result};

const OFFLINE: &str = "HF_HUB_OFFLINE";

/// A file whose content is known, because a shipped model was trained on it.
struct Pin {
    model: &'static str,
    file: &'static str,
    bytes: u64,
    sha256: &'static str,
}

const PINS: &[Pin] = &[
    Pin {
        model: "sentence-transformers/all-MiniLM-L6-v2",
        file: "model.safetensors",
        bytes: 90_868_376,
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
    Pin {
        model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        file: "model.safetensors",
        bytes: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
];

pub(crate) struct Hub<'a> {
    pins: &'static [Pin],
    endpoint: String,
    token: Option<String>,
    offline: bool,
    cache: &'a Path,
    /// The cache of Hugging Face's own libraries.
    shared: Cache,
    /// Whether downloads go there. They do unless the user has chosen a cache for dsgseg.
    shares_downloads: bool,
}

impl<'a> Hub<'a> {
    pub(crate) fn from_environment(cache: &'a Path) -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        // `Cache::from_env` would miss two variables that Python honours, and panic with no home.
        let caches =
            || path_variable("XDG_CACHE_HOME").or(env::home_dir().map(|home| home.join(".cache")));
        let home = path_variable("HF_HOME")
            .unwrap_or_else(|| caches().unwrap_or(cache.into()).join("huggingface"));
        Self {
            pins: PINS,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN").or_else(|| Cache::new(home.join("hub")).token()),
            offline: dsgseg_io::fetch::is_set(OFFLINE),
            cache,
            shared: Cache::new(path_variable("HF_HUB_CACHE").unwrap_or(home.join("hub"))),
            shares_downloads: cache == dsgseg_io::default_cache_dir(),
        }
    }

    pub(crate) fn get(&self, model: &str, file: &str) -> Result<PathBuf> {
        if let Some(path) = self.find(model, file) {
            return Ok(path);
        }
        if Path::new(model).is_dir() {
            return Err(Error::NotInFolder { model: model.into(), file: file.into() });
        }
        let own = self.own_path(model, file);
        if own.is_file() || self.shared.model(model.into()).get(file).is_some() {
            tracing::warn!("the cached {file} of {model} is damaged, and must be downloaded again");
        }
        let address = self.reachable_address(model, file)?;
        let _lock = Lock::for_making(&own)?;
        if let Some(path) = self.find(model, file) {
            return Ok(path);
        }
        let _ = fs::remove_file(&own);
        if let Some(bytes) = address.bytes {
            tracing::info!("downloading {model}: {} MB, only this once", bytes.div_ceil(1_000_000));
        }
        dsgseg_io::fetch::download(std::slice::from_ref(&address), &own)
            .map_err(|cause| Error::of_download(model, file, cause))?;
        let path = self.share(&own, model, file, &address).unwrap_or(own);
        if let Some(sha256) = address.sha256.or_else(|| dsgseg_io::fetch::sha256(&path).ok()) {
            write_receipt(&path, &sha256, self.cache);
        }
        Ok(path)
    }

    pub(crate) fn find(&self, model: &str, file: &str) -> Option<PathBuf> {
        if Path::new(model).is_dir() || !is_hub_name(model) {
            return Some(Path::new(model).join(file)).filter(|path| path.is_file());
        }
        let pinned = self.pin(model, file).map(|pin| pin.sha256);
        let places = [Some(self.own_path(model, file)), self.shared.model(model.into()).get(file)];
        places
            .into_iter()
            .flatten()
            .find(|path| path.is_file() && is_intact(path, pinned, self.cache))
    }

    pub(crate) fn reachable_address(&self, model: &str, file: &str) -> Result<Address> {
        if !is_hub_name(model) {
            return Err(Error::NotAName { model: model.into() });
        }
        let url = format!("{}/{model}/resolve/main/{file}", self.endpoint.trim_end_matches('/'));
        if self.offline {
            return Err(dsgseg_io::fetch::Error::Offline { url, variable: OFFLINE }.into());
        }
        let pin = self.pin(model, file);
        Ok(Address {
            bytes: pin.map(|pin| pin.bytes),
            sha256: pin.map(|pin| pin.sha256.to_owned()),
            token: self.token.clone(),
            ..Address::new(url)
        })
    }

    /// Moves a download into the shared cache. Where that cannot be done, it stays in ours.
    fn share(&self, own: &Path, model: &str, file: &str, address: &Address) -> Option<PathBuf> {
        let commit = self.shares_downloads.then(|| address.header("x-repo-commit")).flatten();
        // It becomes a folder's name.
        let commit = commit.filter(|commit| {
            commit.len() == 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
        })?;
        let repository = self.shared.model(model.into());
        let snapshot = repository.pointer_path(&commit);
        fs::create_dir_all(&snapshot).and_then(|()| repository.create_ref(&commit)).ok()?;
        fs::rename(own, snapshot.join(file)).ok().map(|()| snapshot.join(file))
    }

    fn own_path(&self, model: &str, file: &str) -> PathBuf {
        self.cache.join("models").join(model.replace('/', "--")).join(file)
    }

    fn pin(&self, model: &str, file: &str) -> Option<&Pin> {
        self.pins.iter().find(|pin| pin.model == model && pin.file == file)
    }
}

/// Whether this has the form of a model's name on the hub: `name` or `owner/name`.
pub fn is_hub_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    model.splitn(2, '/').all(is_part)
}

#[cfg(test)]
mod tests;
