//! Files of a model on the Hugging Face hub, or in a folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use dsgseg_files::Fingerprint;

use crate::client::is_set;
use crate::{Address, Error, Result, download, lock};

const OFFLINE: &str = "HF_HUB_OFFLINE";

/// A file whose content is known, because a shipped model was trained on it.
struct Pin {
    model: &'static str,
    file: &'static str,
    bytes: u64,
    sha256: &'static str,
}

const PINS: &[Pin] = &[Pin {
    model: "sentence-transformers/all-MiniLM-L6-v2",
    file: "model.safetensors",
    bytes: 90_868_376,
    sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
}];

/// The path of one file of `model`, which is a folder or a hub name such as `owner/model`.
///
/// Looks in `cache` and in the Hugging Face cache, and otherwise downloads into `cache`. Honours
/// `HF_ENDPOINT`, `HF_TOKEN`, `HF_HUB_OFFLINE`, `HF_HUB_CACHE` and `HF_HOME`.
pub fn model_file(model: &str, file: &str, cache: &Path) -> Result<PathBuf> {
    Hub::from_environment().get(model, file, cache)
}

/// [`model_file`], if that needs no download.
pub fn local_model_file(model: &str, file: &str, cache: &Path) -> Option<PathBuf> {
    Hub::from_environment().find(model, file, cache)
}

/// Where the hub serves one file of `model`.
pub fn model_address(model: &str, file: &str) -> Result<Address> {
    Hub::from_environment().reachable_address(model, file)
}

struct Hub {
    pins: &'static [Pin],
    endpoint: String,
    token: Option<String>,
    offline: bool,
    /// The cache that Hugging Face's own libraries fill. We only read it.
    shared_cache: Option<PathBuf>,
}

impl Hub {
    fn from_environment() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let folder = |name| variable(name).map(PathBuf::from);
        let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = || folder("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
        Self {
            pins: PINS,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: variable("HF_TOKEN"),
            offline: is_set(OFFLINE),
            shared_cache: folder("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub"))),
        }
    }

    fn get(&self, model: &str, file: &str, cache: &Path) -> Result<PathBuf> {
        if let Some(path) = self.find(model, file, cache) {
            return Ok(path);
        }
        if Path::new(model).is_dir() {
            return Err(Error::ModelFile { model: model.into(), file: file.into() });
        }
        let (address, path) = (self.reachable_address(model, file)?, cached(model, file, cache));
        let _lock = lock(&path)?;
        if path.is_file() && !is_intact(&path, &address, cache) {
            tracing::warn!("{} is damaged, so it is downloaded again", path.display());
            let _ = fs::remove_file(&path);
        }
        download(&[address], &path)?;
        Ok(path)
    }

    fn find(&self, model: &str, file: &str, cache: &Path) -> Option<PathBuf> {
        if Path::new(model).is_dir() || !is_hub_name(model) {
            return Some(Path::new(model).join(file)).filter(|path| path.is_file());
        }
        let address = self.address(model, file);
        let usable = |path: &PathBuf| path.is_file() && is_intact(path, &address, cache);
        Some(cached(model, file, cache)).filter(usable).or_else(|| {
            let folder = self.shared_cache.as_ref()?.join(format!("models--{}", flat(model)));
            let revision = fs::read_to_string(folder.join("refs/main")).ok()?;
            Some(folder.join("snapshots").join(revision.trim()).join(file)).filter(usable)
        })
    }

    fn address(&self, model: &str, file: &str) -> Address {
        let pin = self.pins.iter().find(|pin| pin.model == model && pin.file == file);
        Address {
            url: format!("{}/{model}/resolve/main/{file}", self.endpoint.trim_end_matches('/')),
            bytes: pin.map(|pin| pin.bytes),
            sha256: pin.map(|pin| pin.sha256.to_owned()),
            token: self.token.clone(),
            ..Address::default()
        }
    }

    fn reachable_address(&self, model: &str, file: &str) -> Result<Address> {
        match self.address(model, file) {
            _ if !is_hub_name(model) => Err(Error::Model { model: model.into() }),
            Address { url, .. } if self.offline => Err(Error::Offline { url, variable: OFFLINE }),
            address => Ok(address),
        }
    }
}

/// Whether a file has its pinned hash, if it has a pin. Hashing would double the time that a short
/// text takes, so an empty file in `cache` remembers the answer until the file changes.
fn is_intact(path: &Path, address: &Address, cache: &Path) -> bool {
    let (Some(sha256), Ok(metadata)) = (&address.sha256, path.metadata()) else { return true };
    let mut key = Fingerprint::new();
    key.add(sha256).add(path.as_os_str().as_encoded_bytes());
    key.add(format!("{} {:?}", metadata.len(), metadata.modified().ok()));
    let receipt = cache.join("models/.checked").join(&key.hex()[..32]);
    if receipt.exists() {
        return true;
    }
    // With a read-only cache the file is simply hashed each time.
    address.check(path).map(|()| dsgseg_files::write(&receipt, b"")).is_ok()
}

fn cached(model: &str, file: &str, cache: &Path) -> PathBuf {
    cache.join("models").join(flat(model)).join(file)
}

fn flat(model: &str) -> String {
    model.replace('/', "--")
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
mod tests {
    use super::*;
    use crate::test_support::{Server, ok};

    fn hub(server: &Server) -> Hub {
        let token = Some("test".into());
        Hub { pins: PINS, endpoint: server.url(""), token, offline: false, shared_cache: None }
    }

    #[test]
    fn downloads_once_with_the_token() {
        let (server, cache) = (Server::start(vec![ok(b"{}")]), tempfile::tempdir().unwrap());
        assert_eq!(hub(&server).find("a/b", "config.json", cache.path()), None);
        for _ in 0..2 {
            let path = hub(&server).get("a/b", "config.json", cache.path()).unwrap();
            assert_eq!(path, cache.path().join("models/a--b/config.json"));
            assert_eq!(fs::read(path).unwrap(), b"{}");
        }
        let [request] = &server.requests()[..] else { panic!("expected one request") };
        assert!(request.starts_with("get /a/b/resolve/main/config.json "));
        assert!(request.contains("authorization: bearer test"));
        assert!(hub(&server).get("a/b", "other", cache.path()).unwrap_err().is_not_found());
    }

    #[test]
    fn a_pinned_file_is_checked_when_it_arrives_and_when_it_changes() {
        const HELLO: &str = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03";
        let server = Server::start(vec![ok(b"hallo\n"), ok(b"hello\n"), ok(b"hello\n")]);
        let pins = &[Pin { model: "a/b", file: "table", bytes: 6, sha256: HELLO }];
        let (hub, cache) = (Hub { pins, ..hub(&server) }, tempfile::tempdir().unwrap());
        let get = || hub.get("a/b", "table", cache.path());
        assert!(get().unwrap_err().to_string().contains("its SHA-256 is"));
        assert_eq!(get().unwrap(), get().unwrap());
        let path = get().unwrap();
        fs::write(&path, "jello\n").unwrap();
        fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH)
            .unwrap();
        assert_eq!(fs::read(get().unwrap()).unwrap(), b"hello\n");
        assert_eq!(server.requests().len(), 3);
    }

    #[test]
    fn folders_and_the_shared_cache_serve_offline() {
        let (server, folder) = (Server::start(vec![]), tempfile::tempdir().unwrap());
        let snapshot = folder.path().join("models--a--b/snapshots/123");
        dsgseg_files::write(&folder.path().join("models--a--b/refs/main"), b"123").unwrap();
        dsgseg_files::write(&snapshot.join("vocab.txt"), b"").unwrap();
        let hub = Hub { offline: true, shared_cache: Some(folder.path().into()), ..hub(&server) };
        let get = |model, file| hub.get(model, file, folder.path()).map_err(|e| e.to_string());

        let as_folder = snapshot.to_str().unwrap();
        assert_eq!(get("a/b", "vocab.txt").unwrap(), snapshot.join("vocab.txt"));
        assert_eq!(get(as_folder, "vocab.txt").unwrap(), snapshot.join("vocab.txt"));
        assert!(get(as_folder, "other").unwrap_err().ends_with("the folder has no other"));
        assert!(get("a/b", "other").unwrap_err().ends_with("HF_HUB_OFFLINE is set"));
        for model in ["./missing", "a/b/c", "a/..", ""] {
            assert!(get(model, "vocab.txt").unwrap_err().contains("neither a folder nor"));
        }
        assert!(server.requests().is_empty());
    }

    #[test]
    #[ignore = "needs the model hub"]
    fn with_hub_a_real_file_downloads() {
        let (hub, cache) =
            (Hub { shared_cache: None, ..Hub::from_environment() }, tempfile::tempdir().unwrap());
        let path = hub.get("sentence-transformers/all-MiniLM-L6-v2", "vocab.txt", cache.path());
        assert_eq!(fs::read_to_string(path.unwrap()).unwrap().lines().count(), 30_522);
    }
}
