//! Internal to dsgseg: word vectors and word-piece tables.
