//! Internal to dsgseg: the corpus registry and the bundled sample.
