//! What tools call the parts of a cue, in JSON and at the head of a table.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Start,
    End,
    Length,
    /// The same three, by names that say that they are milliseconds.
    StartMs,
    EndMs,
    LengthMs,
    Text,
    /// The words, if there is no [`Self::Text`].
    OtherText,
    Speaker,
    /// The speaker, if there is no [`Self::Speaker`].
    SpeakerId,
}

impl Field {
    /// Case and punctuation do not count, so `startTime`, `start_time` and `Start Time` are one name.
    pub(super) fn of(name: &str) -> Option<Self> {
        let letters = name.chars().take(40).filter(|c| c.is_alphanumeric());
        Some(match String::from_iter(letters).to_ascii_lowercase().as_str() {
            "start" | "starttime" | "startseconds" | "starttimecode" | "begin" | "from"
            | "offset" | "time" | "timestamp" => Self::Start,
            "end" | "endtime" | "endseconds" | "endtimecode" | "stop" | "to" => Self::End,
            "duration" | "dur" => Self::Length,
            "startms" | "starttimems" | "offsetms" | "offsetmilliseconds" => Self::StartMs,
            "endms" | "endtimems" => Self::EndMs,
            "durationms" | "durationmilliseconds" => Self::LengthMs,
            "text" | "transcript" | "body" | "punctuatedword" => Self::Text,
            "content" | "sentence" | "utterance" | "transcription" | "word" => Self::OtherText,
            "speakername" | "speakerlabel" => Self::Speaker,
            "speaker" | "speakerid" => Self::SpeakerId,
            _ => return None,
        })
    }
}
