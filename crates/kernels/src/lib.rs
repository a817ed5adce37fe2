//! Internal to dsgseg: backend choice and fused tensor operations.
