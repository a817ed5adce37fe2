//! Internal to dsgseg: the files of this folder as text. `dsgseg-corpus` reads them.

/// The corpora that have a name.
pub const REGISTRY: &str = include_str!("registry.toml");

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("sample/", $path)))),*] };
}

/// The model-written sample: each document's path and text.
pub const SAMPLE: &[(&str, &str)] = files![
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
