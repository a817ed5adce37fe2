//! Internal to dsgseg: sentence encoders and the shared head.
