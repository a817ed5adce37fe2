//! Internal to dsgseg: downloads, archives and the model hub.
