//! A tch backend, asked of a build that lacks it.

use crate::lab::{Ended, Lab, assert_holds};

#[test]
fn a_missing_libtorch_gets_advice() {
    let lab = Lab::new();
    let mut command = lab.command("reproduce tiny.toml --out out --backend tch-cpu");
    command.env_remove("LIBTORCH").env("PYTHON", "no-such-python");
    Ended::of(&mut command).failed(1, &["no-such-python", "pip install torch"]);
    Ended::of(command.env("LIBTORCH", "elsewhere")).failed(1, &["elsewhere is not a libtorch"]);
}

#[test]
fn the_call_is_repeated_with_the_feature_and_the_pytorch_that_python_finds() {
    let lab = Lab::new();
    lab.write("torch/lib/libtorch.so", "");
    lab.write("torch/include/torch.h", "");
    let mut command = lab.command("reproduce tiny.toml --backend tch-cuda");
    command.env_remove("LIBTORCH").env("CARGO_PKG_NAME", "xtask");
    command.env("PYTHON", lab.script("python", "echo $PWD/torch"));
    command
        .env("CARGO", lab.script("cargo", r#"echo "$* with $LIBTORCH$CARGO_PKG_NAME."; exit 7"#));
    let torch = lab.path("torch").canonicalize().unwrap();
    let call = format!(
        "--features tch -- reproduce tiny.toml --backend tch-cuda with {}.",
        torch.display()
    );
    assert_holds(
        &Ended::of(&mut command).failed(7, &[]).stdout,
        &["run --release --bin xtask", &call],
    );
}

#[test]
fn an_official_zip_is_accepted_only_in_our_version() {
    let lab = Lab::new();
    lab.write("libtorch/lib/libtorch.so", "");
    lab.write("libtorch/include/torch.h", "");
    let mut command = lab.command("reproduce tiny.toml --backend tch-cpu");
    command.env("LIBTORCH", "libtorch").env_remove("LIBTORCH_BYPASS_VERSION_CHECK");
    command.env("CARGO", lab.script("cargo", r#"test -n "$LIBTORCH_BYPASS_VERSION_CHECK""#));
    lab.write("libtorch/build-version", "2.11.0+cpu\n");
    Ended::of(&mut command).succeeded();
    lab.write("libtorch/build-version", "2.9.0+cpu\n");
    Ended::of(&mut command).failed(1, &["holds libtorch 2.9.0+cpu", "libtorch 2.11"]);
}
