//! Internal to dsgseg: word and sentence graphs as sparse matrices.
