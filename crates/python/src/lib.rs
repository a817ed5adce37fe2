//! `dsgseg._native`, which the Python package in `python/` wraps.
//!
//! Only plain values cross over: the classes, their documentation and the warnings are in Python.

#![cfg(feature = "extension")]

mod research;
mod segmenter;
mod worker;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

pyo3::import_exception!(dsgseg._errors, DataError);
pyo3::import_exception!(dsgseg._errors, ModelError);
pyo3::import_exception!(dsgseg._errors, OptionError);

/// Runs the `dsgseg` command, and returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    let code = py.detach(|| dsgseg::run_command_on(arguments));
    (0..=2).find(|&number| ExitCode::from(number) == code).unwrap_or(1)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<segmenter::Segmenter>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(segmenter::read_file, module)?)?;
    module.add_function(wrap_pyfunction!(segmenter::read_folder, module)?)?;
    module.add_function(wrap_pyfunction!(segmenter::chunk_ids, module)?)?;
    module.add_function(wrap_pyfunction!(research::scores, module)?)?;
    module.add_function(wrap_pyfunction!(research::load_corpus, module)?)
}
