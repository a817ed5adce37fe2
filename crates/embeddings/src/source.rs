//! What a source's name means, where it comes from, and what identifies it.

use std::path::{Path, PathBuf};

use dsgseg_io::fetch::{self, Address};

use crate::file::FileTable;
use crate::settings::STAND_IN;
use crate::{Error, Result, cache, hub, spelling};

const GOOGLE_NEWS: &str = "google-news";
const HASHED: &str = "hashed";
/// The vector sets that have a name and are downloaded.
pub const DOWNLOADED: [&str; 2] = [STAND_IN, GOOGLE_NEWS];

const STAND_IN_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
const GOOGLE_NEWS_COPY: &str = "LoganKilpatrick/GoogleNews-vectors-negative300";
const GOOGLE_NEWS_FILE: &str = "GoogleNews-vectors-negative300.bin.gz";

pub(crate) enum VectorSource<'a> {
    File(VectorFile<'a>),
    /// A BERT-type model's folder or hub name.
    Model(&'a str),
    Hashed,
}

pub(crate) enum VectorFile<'a> {
    Local(&'a Path),
    GoogleNews,
}

impl<'a> VectorSource<'a> {
    pub(crate) fn parse(name: &'a str) -> Result<Self> {
        let path = Path::new(name);
        match name {
            STAND_IN => Ok(Self::Model(STAND_IN_MODEL)),
            GOOGLE_NEWS => Ok(Self::File(VectorFile::GoogleNews)),
            HASHED => Ok(Self::Hashed),
            _ if path.is_file() => Ok(Self::File(VectorFile::Local(path))),
            _ if path.is_dir() || names_hub_model(name) => Ok(Self::Model(name)),
            _ => Err(unknown(name)),
        }
    }
}

impl VectorFile<'_> {
    pub(crate) fn path(&self, cache: &Path) -> PathBuf {
        match self {
            Self::Local(path) => path.to_path_buf(),
            Self::GoogleNews => cache::folder(cache).join(GOOGLE_NEWS_FILE),
        }
    }

    /// Where the file is, after downloading it if need be.
    pub(crate) fn fetch(&self, cache: &Path) -> Result<PathBuf> {
        let path = self.path(cache);
        if matches!(self, Self::GoogleNews) && !path.is_file() {
            let _lock = dsgseg_io::Lock::for_making(&path)?;
            fetch::try_in_turn(&google_news_addresses()?, |address| address.download(&path))?;
        }
        Ok(path)
    }
}

/// The addresses of the Google News vectors: first gensim-data's copy, checked by the size and MD5
/// in its `list.json`, then a copy on the hub, checked by the SHA-256 of Google's own file.
fn google_news_addresses() -> Result<Vec<Address>> {
    let gensim = Address {
        bytes: Some(1_743_563_840),
        md5: Some("a5e5354d40acb95f9ec66d5977d140ef".into()),
        ..Address::new(
            "https://github.com/RaRe-Technologies/gensim-data/releases/download/\
             word2vec-google-news-300/word2vec-google-news-300.gz",
        )
    };
    let mut addresses = vec![gensim];
    if let Ok(copy) = hub::address(GOOGLE_NEWS_COPY, GOOGLE_NEWS_FILE) {
        let sha256 = "21c05ae916a67a4da59b1d006903355cced7de7da1e42bff9f0504198c748da8";
        addresses.push(Address { sha256: Some(sha256.into()), ..copy });
    }
    Ok(fetch::addresses_of(GOOGLE_NEWS, &addresses)?)
}

/// The addresses of a source's largest file, in the order that they are tried. A local source has
/// none.
pub fn addresses(source: &str) -> Result<Vec<Address>> {
    match VectorSource::parse(source)? {
        VectorSource::File(VectorFile::GoogleNews) => google_news_addresses(),
        VectorSource::Model(model) if !Path::new(model).is_dir() => {
            Ok(vec![hub::address(model, hub::WEIGHTS)?])
        }
        _ => Ok(Vec::new()),
    }
}

/// What must be downloaded before `source` can be used, or `None` if it is ready. Uses no network.
pub fn availability(source: &str, cache: &Path) -> Result<Option<String>> {
    match VectorSource::parse(source)? {
        VectorSource::File(file) if !file.path(cache).is_file() => {
            let urls: Vec<String> =
                addresses(source)?.iter().map(|address| address.url.to_string()).collect();
            Ok(Some(format!("{source} (1.7 GB) from {}", urls.join(" or "))))
        }
        VectorSource::Model(model) if Path::new(model).is_dir() => {
            hub::weights(model, cache)?;
            hub::tokenizer(model, cache)?;
            Ok(None)
        }
        VectorSource::Model(model) if !hub::has_pieces(model, cache) => {
            Ok(Some(format!("{model} from the model hub")))
        }
        _ => Ok(None),
    }
}

/// Checks that a source could be downloaded, without downloading it.
pub fn ask(source: &str) -> Result<()> {
    match VectorSource::parse(source)? {
        VectorSource::Model(model) => hub::ask(model),
        _ => Ok(fetch::first_that_answers(&addresses(source)?).map(drop)?),
    }
}

/// A digest of the source's content that does not depend on its path. Downloads it if need be.
pub fn identity(source: &str, cache: &Path) -> Result<String> {
    match VectorSource::parse(source)? {
        VectorSource::File(file) => {
            Ok(FileTable::open(&file.fetch(cache)?, None, cache)?.identity())
        }
        VectorSource::Model(model) => hub::piece_identity(model, cache),
        VectorSource::Hashed => Ok(spelling::IDENTITY.to_owned()),
    }
}

/// Whether `source` is a path on this machine, rather than a name that works anywhere.
pub fn is_local(source: &str) -> bool {
    ![STAND_IN, GOOGLE_NEWS, HASHED].contains(&source) && Path::new(source).exists()
}

/// The source in words, for a table's caption.
pub fn describe(source: &str) -> String {
    // A local path is of no use to a caption's reader, and may be private.
    let path = Path::new(source);
    let name = path.file_name().unwrap_or(path.as_os_str()).display();
    match source {
        GOOGLE_NEWS => "Google News word2vec".to_owned(),
        HASHED => "random vectors from each word's spelling (only for trying the pipeline)".into(),
        STAND_IN => "MiniLM word pieces (a stand-in for Google News word2vec)".to_owned(),
        _ if path.is_dir() || (!path.is_file() && names_hub_model(source)) => {
            format!("word pieces of {name} (a stand-in for Google News word2vec)")
        }
        _ => format!("vectors from {name}"),
    }
}

/// Whether `name` has the form `owner/name` and does not look like a missing vector file's path.
fn names_hub_model(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_file =
        [".bin", ".gz", ".txt", ".vec", ".zip"].iter().any(|extension| lower.ends_with(extension));
    !is_file && name.contains('/') && hub::is_hub_name(name)
}

fn unknown(name: &str) -> Error {
    let guess = dsgseg_corpus::text::did_you_mean(name, [STAND_IN, GOOGLE_NEWS, HASHED]);
    let advice = guess.unwrap_or(format!(
        "no such file or folder exists; give one, a hub name such as `{STAND_IN_MODEL}`, or \
         `{STAND_IN}`, `{GOOGLE_NEWS}` or `{HASHED}`"
    ));
    Error::UnknownSource { name: name.to_owned(), advice }
}
