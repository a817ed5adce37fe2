//! Internal to dsgseg: text decoding, atomic writes, the cache folder and progress.
