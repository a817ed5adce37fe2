//! A new user with no mirror, against imitations of the public archives.

use std::fs::DirEntry;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use flate2::write::GzEncoder;

use crate::lab::{Ended, Lab, assert_holds};
use crate::web::{Mishap, Server, reply, tar_gz};

const WIKI: &str = "/wiki_727K.tar.bz2";
const NEWS: &str = "/word2vec-google-news-300.gz";
/// Of the other test sets only WikiSection can be imitated, since the registry knows their files.
const SMALL: &str = "--set data.tests=wikisection --set data.train_documents=8 \
    --set data.dev_documents=4 --set data.test_documents=4 --set train.epochs=1";

fn tar<W: Write>(to: W, files: impl Iterator<Item = (String, String)>) -> W {
    let mut archive = tar::Builder::new(to);
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

fn busy() -> Mishap {
    Mishap::Reply(reply(429, "Retry-After: 1\r\n", b""))
}

fn segments(number: usize, [first, second]: [&str; 2]) -> String {
    let body = |word: &str| format!("The {word} of place {number}.\n").repeat(3);
    format!("{first}\n{}{second}\n{}", body("rivers"), body("engines"))
}

/// WIKI-727K's layout, with a few more articles than WIKI-10K draws.
fn wiki_727k() -> Vec<u8> {
    let articles =
        [("train", 8010), ("dev", 1010), ("test", 1010)].into_iter().flat_map(|(split, count)| {
            (0..count).map(move |number| {
                let sections = segments(number, ["========,2,Rivers.", "========,2,Industry."]);
                let path = format!("wiki_727/{split}/AA/{:02}/{number}", number / 1000);
                (path, format!("========,1,preface.\nA place.\n{sections}"))
            })
        });
    tar(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast()), articles)
        .finish()
        .unwrap()
}

fn wikisection() -> Vec<u8> {
    let text = |number| segments(number, ["=========="; 2]);
    tar_gz(&[("en_city_test/a.ref", text(0)), ("en_disease_test/a.ref", text(1))])
}

/// word2vec's binary format, gzipped.
fn google_news() -> Vec<u8> {
    let mut file = GzEncoder::new(Vec::new(), Default::default());
    file.write_all(b"3 300\n").unwrap();
    for (row, word) in ["The", "rivers", "engines"].into_iter().enumerate() {
        let values = (0..300).flat_map(|column| ((row * 300 + column) as f32).sin().to_le_bytes());
        file.write_all(&Vec::from_iter(word.bytes().chain(*b" ").chain(values))).unwrap();
    }
    file.finish().unwrap()
}

/// A lab whose every address leads to its own server. The first of each large file's is dead.
fn online() -> (Lab, Server) {
    let (lab, web) = (Lab::new(), Server::start(vec![]));
    let addresses = |paths: &[&str]| -> String {
        paths.iter().map(|path| format!("{{ url = '{}{path}' }},", web.root)).collect()
    };
    let mut sources = format!(
        "wiki-10k = [{}]\ngoogle-news = [{}]\nwikisection = [{}]\n",
        addresses(&["/dead", WIKI]),
        addresses(&["/dead", NEWS]),
        addresses(&["/wikisection.tar.gz"]),
    );
    sources.extend(
        ["wiki-727k", "choi", "clinical", "elements", "cities", "wiki-50", "manifesto"]
            .map(|name| format!("{name} = []\n")),
    );
    lab.write("sources.toml", sources);
    web.put("/wikisection.tar.gz", wikisection(), vec![]);
    (lab, web)
}

fn command(lab: &Lab, web: &Server, arguments: &str) -> Command {
    let mut command = lab.command(arguments);
    command.env_remove("DSGSEG_OFFLINE").env_remove("HF_HUB_OFFLINE").env_remove("HF_TOKEN");
    command.env("DSGSEG_SOURCES", "sources.toml").env("HF_ENDPOINT", &web.root);
    command
}

/// Kills the command once a file in `folder` has `bytes`, and returns what it had logged.
fn killed(mut command: Command, folder: &Path, bytes: usize) -> String {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let has_arrived = |file: DirEntry| file.metadata().is_ok_and(|file| file.len() == bytes as u64);
    while !folder.read_dir().into_iter().flatten().flatten().any(has_arrived) {
        if child.try_wait().unwrap().is_some() {
            panic!("it ended too soon: {}", Ended::from(child.wait_with_output().unwrap()).stderr);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    Ended::from(child.wait_with_output().unwrap()).stderr
}

#[test]
fn the_default_trains_on_wiki_10k_through_a_dead_address_a_429_and_a_kill() {
    let ((lab, web), archive) = (online(), wiki_727k());
    let half = archive.len() / 2;
    web.put(WIKI, archive, vec![busy(), Mishap::Stall]);
    let reproduce =
        || command(&lab, &web, &format!("reproduce --out out --models dsg-seg {SMALL}"));

    let log = killed(reproduce(), &lab.path("cache/corpora"), half);
    let (before, _) = log.split_once(&format!("downloading {}{WIKI}", web.root)).unwrap();
    assert_holds(before, &["1.6 GB", "To skip it", "status 404"]);
    assert_holds(&log, &["status 429; trying again in 1.0 s"]);

    let ended = Ended::of(&mut reproduce()).succeeded();
    assert_eq!(web.downloads_of(WIKI), [0, 0, half]);
    assert_holds(&ended.stdout, &["Training corpus: wiki-10k", "wikisection"]);
    let record = &lab.finished()[&("dsg-seg".into(), Some(0))];
    assert_eq!(record.key.train.as_ref().unwrap().name, "wiki-10k/train");
    assert_eq!(lab.read("cache/corpora/wiki-10k/files.txt").lines().count(), 10_000);
}

#[test]
fn the_paper_runs_end_to_end_and_downloads_nothing_until_all_of_it_answers() {
    let (lab, web) = online();
    web.put(WIKI, wiki_727k(), vec![busy()]);
    let tiny = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/models/tests/fixtures/tiny-bert");
    for file in ["config.json", "vocab.txt", "model.safetensors"] {
        let content = std::fs::read(Path::new(tiny).join(file)).unwrap();
        web.put(&format!("/google-bert/bert-base-cased/resolve/main/{file}"), content, vec![]);
    }
    let narrow = ["head.hidden", "graph.width", "lstm.hidden", "tree.width"]
        .map(|key| format!("--set {key}=8"));
    let call = format!("reproduce paper --out out --seeds 0 {SMALL} {}", narrow.join(" "));
    let reproduce = || command(&lab, &web, &call);

    Ended::of(&mut reproduce()).failed(1, &["`google-news` cannot be had", "/dead", NEWS]);
    assert!(web.downloads_of(WIKI).is_empty());

    let half = google_news().len() / 2;
    web.put(NEWS, google_news(), vec![busy(), Mishap::Stall]);
    killed(reproduce(), &lab.path("cache/vectors"), half);
    let ended = Ended::of(&mut reproduce()).succeeded();
    assert_eq!([web.downloads_of(WIKI), web.downloads_of(NEWS)], [vec![0, 0], vec![0, 0, half]]);
    assert_holds(&ended.stdout, &["wiki-10k", "Google News word2vec"]);
    assert_eq!(lab.finished().len(), lab.output().manifest.rows.len());
}

#[test]
fn a_corpus_at_hand_spares_the_download_and_dead_addresses_leave_the_sample() {
    let (lab, web) = online();
    let corpus_of = |flags: &str| {
        let call = format!("reproduce --out out --models never-cut {SMALL} {flags}");
        Ended::of(&mut command(&lab, &web, &call)).succeeded();
        lab.output().manifest.training[0].corpus.clone()
    };
    assert_eq!(corpus_of(""), "sample/train");

    web.put(WIKI, b"never unpacked".to_vec(), vec![]);
    for split in ["train", "dev", "test"] {
        lab.write(&format!("mine/{split}/a"), segments(0, ["=========="; 2]));
    }
    assert_eq!(corpus_of("--set data.corpus=['wiki-10k','mine','sample']"), "mine/train");
    assert!(web.downloads_of(WIKI).is_empty());
}

#[test]
fn data_check_asks_every_address_and_downloads_nothing() {
    let (lab, web) = online();
    web.put(WIKI, vec![0; 1234], vec![]);
    let check = |names: &str| Ended::of(&mut command(&lab, &web, &format!("data check {names}")));
    let printed = check("wiki-10k wiki-standin").succeeded().stdout;
    assert_holds(
        &printed,
        &["/dead: the server answered with status 404", "with 1234 bytes", "no public address"],
    );

    web.put(
        "/sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/model.safetensors",
        vec![0; 9],
        vec![],
    );
    let printed = check("").failed(1, &["minilm, google-news"]).stdout;
    assert_holds(&printed, &["its size is 9, not 90868376"]);
    assert!(!lab.path("cache").exists());
}

#[test]
fn the_list_of_corpora_has_a_space_after_the_longest_name() {
    let listed = Lab::new().xtask("data").succeeded().stdout;
    assert!(listed.contains("\nprecious-plastic  "), "{listed}");
}
