//! Each way of saving a corpus reads as the clean files do.

use crate::read;

const CORPORA: [(&[(&str, &str)], &str); 4] = [
    (
        &[(
            "d",
            "========,1,preface.\nx y\n========,2,A.\nA café.\nIt’s hot.\n========,2,B.\nSo long.\n",
        )],
        "d",
    ),
    (&[("d.ref", "==========\nA café.\nIt’s hot.\n==========\nSo long.\n")], "d.ref"),
    (
        &[
            ("d.text", "A café.\nIt’s hot.\nSo long.\n"),
            ("d.segmenttitles", "7,1,é\n7,2,é\n7,3,B\n"),
        ],
        "7",
    ),
    (
        &[(
            "d.json",
            "[\n{\"id\": 7, \"text\": \"A café. It’s hot. So long.\",\n\"annotations\": \
             [{\"begin\": 0, \"length\": 18}, {\"begin\": 18, \"length\": 8}]}]\n",
        )],
        "7",
    ),
];
const SEGMENTS: &str = "A café., It’s hot. | So long.";

fn same_after<Bytes: AsRef<[u8]>>(save: impl Fn(&str) -> Bytes) {
    for (files, id) in CORPORA {
        let files: Vec<_> = files.iter().map(|&(name, text)| (name, save(text))).collect();
        assert_eq!(read(&files).unwrap(), [format!("{id}: {SEGMENTS}")]);
    }
}

#[test]
fn line_ends() {
    for end in ["\n", "\r\n", "\r", "\n\n", " \t\n", "\r\n \r\n"] {
        same_after(|text| text.replace('\n', end));
    }
    same_after(|text| text.trim_end().to_owned());
    same_after(|text| format!("\n\n{text}"));
}

#[test]
fn byte_order_marks_and_utf16() {
    same_after(|text| format!("\u{feff}{text}"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        same_after(|text| {
            format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<_>>()
        });
    }
}

#[test]
fn windows_1252() {
    let byte = |c| if c == '’' { 0x92 } else { u8::try_from(c).unwrap() };
    same_after(|text| text.chars().map(byte).collect::<Vec<_>>());
}

#[test]
fn decomposed_accents() {
    // In JSON the extra character moves the offsets.
    same_after(|text| text.replace('é', "e\u{301}").replace("18", "19"));
}

#[test]
fn upper_case_extensions_and_spaces_in_names() {
    for (files, _) in CORPORA {
        let names: Vec<_> =
            files.iter().map(|(name, _)| format!("a b/c {}", name.to_uppercase())).collect();
        let files: Vec<_> =
            names.iter().zip(files).map(|(name, file)| (name.as_str(), file.1)).collect();
        let [document] = &read(&files).unwrap()[..] else { panic!("expected one document") };
        assert!(document.ends_with(SEGMENTS), "{document}");
    }
}

#[test]
fn stray_files() {
    let notes = "About this\n==========\nSome notes here.\nAnd some more.\nAnd the last.\n";
    let strays = [
        (".DS_Store", "\0\0\0\u{1}Bud1"),
        (".git/config", notes),
        ("__MACOSX/d.ref", "\0"),
        ("Thumbs.db", "\0"),
        ("README", notes),
        ("ReadMe.txt", notes),
        ("LICENSE", notes),
        ("about.md", notes),
        ("d.ref~", notes),
        ("a figure.png", "\0PNG"),
        ("convert.py", "import os\nimport re\nimport sys\n"),
    ];
    for (files, id) in CORPORA {
        assert_eq!(read(&[files, &strays].concat()).unwrap(), [format!("{id}: {SEGMENTS}")]);
    }
}
