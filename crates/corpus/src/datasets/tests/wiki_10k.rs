use std::fs;
use std::io::Read;

use tempfile::tempdir;

use super::support::{Server, tar_gz};
use super::{ids, library_in, put};

/// 30 articles a split, of which every other one is only a preface.
fn articles() -> Vec<(String, String)> {
    let article = |split, number| {
        let body = if number % 2 == 0 { "========,2,A.\na b\nc d\ne f\n" } else { "" };
        (format!("wiki_727/{split}/AA/{number:02}"), format!("========,1,preface.\nx y\n{body}"))
    };
    ["train", "dev", "test"]
        .iter()
        .flat_map(|split| (0..30).map(move |n| article(split, n)))
        .collect()
}

fn tar_bz2(files: &[(String, String)]) -> Vec<u8> {
    let (gzip, mut packed) = (tar_gz(files), Vec::new());
    let plain = flate2::read::GzDecoder::new(gzip.as_slice());
    bzip2::read::BzEncoder::new(plain, Default::default()).read_to_end(&mut packed).unwrap();
    packed
}

/// The saved list of what the real entry draws, at a small size, from a mirror or a download.
fn draw(
    seed: u64,
    train: usize,
    mirror: &[(String, Vec<u8>)],
    served: &[u8],
) -> crate::datasets::Result<String> {
    let (folder, server) = (tempdir().unwrap(), Server::start(vec![]));
    server.put("/wiki_727K.tar.bz2", served, vec![]);
    for (path, content) in mirror {
        put(&folder.path().join("mirror"), path, content);
    }
    let mut library = library_in(folder.path(), dsgseg_data::REGISTRY);
    let entry = &mut library.registry.corpus[0];
    entry.source.as_mut().unwrap().addresses =
        vec![dsgseg_io::fetch::Address::new(server.url("/wiki_727K.tar.bz2"))];
    let draw = entry.draw.as_mut().unwrap();
    draw.seed = seed;
    draw.documents = [("train".into(), train), ("dev".into(), 1), ("test".into(), 1)].into();

    let loaded = ids(library.load("wiki-10k/train", None)?);
    library.verify("wiki-10k")?;
    let list = fs::read_to_string(folder.path().join("cache/corpora/wiki-10k/files.txt")).unwrap();
    assert_eq!(list.lines().filter_map(|id| id.strip_prefix("train/")).collect::<Vec<_>>(), loaded);
    Ok(list)
}

#[test]
fn the_sample_depends_only_on_the_seed() {
    // The lowest SHA-256 tickets among the even articles, worked out with Python's hashlib.
    let expected = "dev/AA/22\ntest/AA/00\ntrain/AA/02\ntrain/AA/08\ntrain/AA/18\n";
    let mut articles = articles();
    let archive = tar_bz2(&articles);
    assert_eq!(draw(0, 3, &[], &archive).unwrap(), expected);
    assert_ne!(draw(1, 3, &[], &archive).unwrap(), expected);

    articles.reverse();
    let packed = [("wiki_727K.tar.bz2".into(), tar_bz2(&articles))];
    assert_eq!(draw(0, 3, &packed, b"").unwrap(), expected);
    let unpacked: Vec<_> = articles.into_iter().map(|(path, text)| (path, text.into())).collect();
    assert_eq!(draw(0, 3, &unpacked, b"").unwrap(), expected);
}

#[test]
fn too_few_articles_are_never_passed_off_as_the_corpus() {
    let message = draw(0, 16, &[], &tar_bz2(&articles())).unwrap_err().to_string();
    assert!(message.ends_with("train has 15 usable documents, not 16"), "{message}");
}
