//! TensorBoard's event file: framed records, each one an `Event` of TensorFlow's `event.proto`.

use prost::Message;

use crate::training::Epoch;

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    value: Vec<Value>,
}

#[derive(Message)]
struct Value {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    simple_value: Option<f32>,
}

/// The whole file. Its clock is the training time so far, which does not jump when a run resumes.
pub(crate) fn events(epochs: &[Epoch]) -> Vec<u8> {
    let mut file =
        framed(&Event { file_version: Some("brain.Event:2".into()), ..Event::default() });
    // TensorBoard skips an event whose time is zero.
    let mut wall_time = 1.0;
    for epoch in epochs {
        wall_time += epoch.seconds;
        let values = Epoch::columns([epoch])
            .into_iter()
            .filter_map(|tag| Some(Value { simple_value: Some(epoch.figure(&tag)? as f32), tag }));
        let summary = Some(Summary { value: values.collect() });
        file.extend(framed(&Event {
            wall_time,
            step: epoch.epoch as i64,
            file_version: None,
            summary,
        }));
    }
    file
}

/// A record is its length and then its bytes, each followed by a masked checksum.
fn framed(event: &Event) -> Vec<u8> {
    let checked = |bytes: &[u8]| {
        let checksum = crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8);
        [bytes, &checksum.to_le_bytes()].concat()
    };
    let bytes = event.encode_to_vec();
    [checked(&(bytes.len() as u64).to_le_bytes()), checked(&bytes)].concat()
}
