//! JSON Lines as a stream.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::Sandbox;

#[test]
fn each_record_is_answered_before_the_next_is_sent() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("segment --input jsonl --format jsonl --model lexical");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (number, line_end) in ["\n", "\r", "\r\n"].into_iter().enumerate() {
        write!(input, r#"{{"n":{number},"text":"Bees fly."}}{line_end}"#).unwrap();
        assert!(
            answers
                .next()
                .unwrap()
                .unwrap()
                .contains(&format!(r#""line":{},"record":{{"n":{number}}}"#, number + 1))
        );
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
