//! Finding one file of a model, and downloading it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use dsgseg_io::fetch::Address;
use dsgseg_io::{Lock, path_variable};
use hf_hub::Cache;

use crate::hub::integrity::{is_intact, write_receipt};
use crate::hub::pins::{KnownFile, PINS, Pin};
use crate::hub::{Error, Result};

const OFFLINE: &str = "HF_HUB_OFFLINE";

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
        let variable = |name| {
            env::var(name)
                .ok()
                .map(|value| value.trim().to_owned())
                .filter(|value| !value.is_empty())
        };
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
        if own.is_file() || self.shared_path(model, file).is_some_and(|path| path.is_file()) {
            tracing::warn!("the cached {file} of {model} is damaged, and must be downloaded again");
        }
        let address = self.reachable_address(model, file)?;
        let _lock = Lock::for_making(&own)?;
        if let Some(path) = self.find(model, file) {
            return Ok(path);
        }
        let _ = fs::remove_file(&own);
        let is_announced = file.ends_with(".safetensors") && !dsgseg_io::fetch::is_offline();
        if let Some(bytes) = address.bytes.filter(|_| is_announced) {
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
        let pinned = self.known_file(model, file).map(|known| known.sha256);
        // A file whose hash is known may come from another commit that has the same content.
        let latest = pinned.and_then(|_| self.shared.model(model.into()).get(file));
        let places = [Some(self.own_path(model, file)), self.shared_path(model, file), latest];
        places
            .into_iter()
            .flatten()
            .find(|path| path.is_file() && is_intact(path, pinned, self.cache))
    }

    pub(crate) fn reachable_address(&self, model: &str, file: &str) -> Result<Address> {
        if !is_hub_name(model) {
            return Err(Error::NotAName { model: model.into() });
        }
        let endpoint = self.endpoint.trim_end_matches('/');
        let revision = self.pin(model).map_or("main", |pin| pin.commit);
        let address = Address::new(format!("{endpoint}/{model}/resolve/{revision}/{file}"));
        if self.offline {
            let url = address.url;
            return Err(dsgseg_io::fetch::Error::Offline { url, variable: OFFLINE }.into());
        }
        let known = self.known_file(model, file);
        Ok(Address {
            bytes: known.map(|known| known.bytes),
            sha256: known.map(|known| known.sha256.to_owned()),
            ..address.with_token(self.token.clone())
        })
    }

    /// Moves a download into the shared cache. Where that cannot be done, it stays in ours.
    fn share(&self, own: &Path, model: &str, file: &str, address: &Address) -> Option<PathBuf> {
        if !self.shares_downloads {
            return None;
        }
        // Other libraries follow the cache's `main`, so a pinned commit must not become it.
        if self.pin(model).is_none() {
            // The commit becomes a folder's name.
            let commit = address.header("x-repo-commit").filter(|commit| {
                commit.len() == 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
            })?;
            self.shared.model(model.into()).create_ref(&commit).ok()?;
            return move_into(own, self.snapshot(model, &commit).join(file));
        }
        move_into(own, self.shared_path(model, file)?)
    }

    /// Where the shared cache has the file at the pinned commit, or else at `main`.
    fn shared_path(&self, model: &str, file: &str) -> Option<PathBuf> {
        match self.pin(model) {
            Some(pin) => Some(self.snapshot(model, pin.commit).join(file)),
            None => self.shared.model(model.into()).get(file),
        }
    }

    fn snapshot(&self, model: &str, commit: &str) -> PathBuf {
        self.shared.model(model.into()).pointer_path(commit)
    }

    fn own_path(&self, model: &str, file: &str) -> PathBuf {
        self.cache.join("models").join(model.replace('/', "--")).join(file)
    }

    fn pin(&self, model: &str) -> Option<&Pin> {
        self.pins.iter().find(|pin| pin.model == model)
    }

    fn known_file(&self, model: &str, file: &str) -> Option<&KnownFile> {
        self.pin(model)?.files.iter().find(|known| known.name == file)
    }
}

fn move_into(from: &Path, to: PathBuf) -> Option<PathBuf> {
    fs::create_dir_all(to.parent()?).and_then(|()| fs::rename(from, &to)).ok().map(|()| to)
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
