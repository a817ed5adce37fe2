//! Finding one file of a model, and downloading it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use dsgseg_io::Lock;
use dsgseg_io::fetch::{self, Address};

use crate::hub::pins::{KnownFile, PINS, Pin};
use crate::hub::{TABLE, WEIGHTS, integrity};
use crate::{Error, Result};

pub(super) struct Hub<'a> {
    pub(super) pins: &'static [Pin],
    endpoint: String,
    token: Option<String>,
    /// The variable that forbids downloads, if one does.
    offline: Option<&'static str>,
    cache: &'a Path,
    /// The cache of Hugging Face's own libraries.
    pub(super) shared: PathBuf,
    /// Whether downloads go there. They do unless the user has chosen a cache for dsgseg.
    pub(super) shares_downloads: bool,
}

impl<'a> Hub<'a> {
    pub(super) fn from_environment(cache: &'a Path) -> Self {
        Self::new(cache, |name| env::var(name).ok())
    }

    /// Reads the variables that Python's `huggingface_hub` does, in the same way.
    pub(super) fn new(cache: &'a Path, environment: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| environment(name).and_then(trimmed);
        let is_on = |name: &str| variable(name).is_some_and(|value| fetch::is_on(&value));
        let user_home = env::home_dir().unwrap_or(cache.into());
        let path = |name: &str| {
            let (value, home) = (variable(name)?, || user_home.to_str());
            Some(PathBuf::from(&*shellexpand::full_with_context_no_errors(&value, home, variable)))
        };

        let caches = path("XDG_CACHE_HOME").unwrap_or(user_home.join(".cache"));
        let home = path("HF_HOME").unwrap_or(caches.join("huggingface"));
        let shared = path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE"));
        let token_file = path("HF_TOKEN_PATH").unwrap_or(home.join("token"));
        let token = variable("HF_TOKEN")
            .or(variable("HUGGING_FACE_HUB_TOKEN"))
            .or_else(|| trimmed(fs::read_to_string(token_file).ok()?));
        Self {
            pins: PINS,
            endpoint: variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()),
            token: if is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") { None } else { token },
            offline: ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]
                .into_iter()
                .find(|name| is_on(name)),
            cache,
            shared: shared.unwrap_or(home.join("hub")),
            shares_downloads: cache == dsgseg_io::default_cache_dir(),
        }
    }

    /// The file's path, after downloading it if need be.
    pub(super) fn get(&self, model: &str, file: &str) -> Result<PathBuf> {
        if let Some(path) = self.find(model, file) {
            return Ok(path);
        }
        if Path::new(model).is_dir() {
            return Err(Error::NotInFolder { model: model.into(), file: file.into() });
        }
        let address = self.address(model, file)?;
        let own = self.own_path(model, file);
        let _lock = Lock::for_making(&own)?;
        if let Some(path) = self.find(model, file) {
            return Ok(path);
        }
        let pinned = address.sha256.as_deref();
        if own.is_file() && !integrity::is_intact(&own, pinned, self.cache) {
            tracing::warn!("the cached {file} of {model} is damaged, and must be downloaded again");
            let _ = fs::remove_file(&own);
        }
        if let Some(known) = self.known_file(model, file)
            && file.starts_with(WEIGHTS)
            && !fetch::is_offline()
        {
            let megabytes = known.bytes.div_ceil(1_000_000);
            tracing::info!("downloading {model}: {megabytes} MB, only this once");
        }
        let downloaded = address.download(&own).map_err(|error| explain(error, model, file));
        if downloaded.is_ok() {
            let is_for_sharing = self.shares_downloads && file != TABLE;
            let shared = if is_for_sharing { self.share(model, file, &address) } else { None };
            integrity::record(shared.as_ref().unwrap_or(&own), pinned, self.cache);
        }
        // A process on another machine may have finished first, and moved the file.
        match self.find(model, file) {
            Some(path) => Ok(path),
            None => downloaded.map(|()| own),
        }
    }

    /// The file's path, if it needs no download.
    pub(super) fn find(&self, model: &str, file: &str) -> Option<PathBuf> {
        if Path::new(model).is_dir() || !is_hub_name(model) {
            return Some(Path::new(model).join(file)).filter(|path| path.is_file());
        }
        let mut places = vec![self.own_path(model, file)];
        places.extend(self.shared_path(model, file));
        let pinned = self.known_file(model, file).map(|known| known.sha256);
        // The shared cache names a large file by its hash, whichever commit it was fetched for.
        places.extend(pinned.map(|hash| self.repository(model).join("blobs").join(hash)));
        places
            .into_iter()
            .find(|path| path.is_file() && integrity::is_intact(path, pinned, self.cache))
    }

    /// Where the hub serves the file. Fails if the hub may not be used.
    pub(super) fn address(&self, model: &str, file: &str) -> Result<Address> {
        if !is_hub_name(model) {
            let cause = "neither a folder nor a model's name on the hub";
            return Err(Error::NoModel { model: model.into(), cause });
        }
        let endpoint = self.endpoint.trim_end_matches('/');
        let revision = self.commit(model).unwrap_or("main".into());
        let served = if file == TABLE { WEIGHTS } else { file };
        let mut address = Address::new(format!("{endpoint}/{model}/resolve/{revision}/{served}"));
        if let Some(variable) = self.offline {
            return Err(address.failure(format!("{variable} is set")).into());
        }
        if let Some(known) = self.known_file(model, file) {
            address.sha256 = Some(known.sha256.into());
            if file == TABLE {
                address.first_bytes = Some(known.bytes);
            } else {
                address.bytes = Some(known.bytes);
            }
        }
        Ok(address.with_token(self.token.clone()))
    }

    /// The pin of a hub name. A folder of the same name has none.
    pub(super) fn pin(&self, model: &str) -> Option<&'static Pin> {
        self.pins.iter().find(|pin| pin.model == model && !Path::new(model).is_dir())
    }

    pub(super) fn known_file(&self, model: &str, file: &str) -> Option<&'static KnownFile> {
        self.pin(model)?.files.iter().find(|known| known.name == file)
    }

    /// Moves a download into the shared cache. Where that cannot be done, it stays in ours.
    fn share(&self, model: &str, file: &str, address: &Address) -> Option<PathBuf> {
        // Offline, other libraries look only in the snapshot of `main`, so it is never moved.
        if self.commit(model).is_none() {
            // The commit becomes a folder's name.
            let is_commit = |text: &String| text.bytes().all(|byte| byte.is_ascii_hexdigit());
            let commit = address.header("x-repo-commit").filter(is_commit)?;
            dsgseg_io::write(&self.repository(model).join("refs/main"), commit.as_bytes()).ok()?;
        }
        let shared = self.shared_path(model, file)?;
        fs::create_dir_all(shared.parent()?).ok()?;
        fs::rename(self.own_path(model, file), &shared).ok()?;
        Some(shared)
    }

    /// The pinned commit, or else the one that the shared cache has as `main`.
    fn commit(&self, model: &str) -> Option<String> {
        match self.pin(model) {
            Some(pin) => Some(pin.commit.into()),
            None => trimmed(fs::read_to_string(self.repository(model).join("refs/main")).ok()?),
        }
    }

    fn shared_path(&self, model: &str, file: &str) -> Option<PathBuf> {
        Some(self.repository(model).join("snapshots").join(self.commit(model)?).join(file))
    }

    /// The model's folder in the shared cache.
    fn repository(&self, model: &str) -> PathBuf {
        self.shared.join(format!("models--{}", model.replace('/', "--")))
    }

    fn own_path(&self, model: &str, file: &str) -> PathBuf {
        self.cache.join("models").join(model.replace('/', "--")).join(file)
    }
}

/// Says what the hub means by a refusal.
pub(super) fn explain(error: fetch::Error, model: &str, file: &str) -> Error {
    let fetch::Error::Status { status, code, .. } = &error else { return error.into() };
    let cause = match (status, code.as_deref()) {
        (_, Some("GatedRepo")) => {
            "the model is gated; accept its licence on its page on the hub, and run `hf auth login`"
        }
        (401 | 403, _) => "no such model, or it is private; check the name, or run `hf auth login`",
        (404, _) => return Error::NotOnHub { model: model.into(), file: file.into() },
        _ => return error.into(),
    };
    Error::NoModel { model: model.into(), cause }
}

/// Whether this has the form of a model's name on the hub: `name` or `owner/name`.
pub fn is_hub_name(model: &str) -> bool {
    model.splitn(2, '/').all(crate::pretrained::is_plain_name)
}

/// The text without the space around it, unless that leaves nothing.
fn trimmed(text: String) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
