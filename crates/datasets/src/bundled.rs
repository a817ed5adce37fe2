//! The model-written sample, compiled in so that an installed binary has it.

use dsgseg_corpus::Document;

use crate::Result;

pub(crate) const NAME: &str = "sample";

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../sample/", $path)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "train/bicycle",
    "train/bread",
    "train/chess",
    "train/coffee",
    "train/copper",
    "train/glacier",
    "train/honey-bee",
    "train/lighthouse",
    "train/malaria",
    "train/mars",
    "train/octopus",
    "train/paper",
    "train/railway",
    "train/venice",
    "train/violin",
    "train/wolf",
    "dev/lisbon",
    "dev/owl",
    "dev/tea",
    "dev/tin",
    "test/asthma",
    "test/canal",
    "test/piano",
    "test/saturn",
];

pub(crate) fn documents(split: &str, limit: Option<usize>) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for (path, text) in FILES {
        if let Some(name) = path.strip_prefix(split).and_then(|rest| rest.strip_prefix('/')) {
            documents.extend(dsgseg_corpus::parse(text, name)?);
        }
    }
    documents.truncate(limit.unwrap_or(usize::MAX));
    Ok(documents)
}
