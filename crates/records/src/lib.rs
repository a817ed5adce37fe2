//! Internal to dsgseg: run records and the store that holds them.
