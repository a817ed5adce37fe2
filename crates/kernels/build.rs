//! Compiles `src/torch/shim.cpp` for the `tch` feature, against the libtorch that torch-sys found.

fn main() {
    println!("cargo:rerun-if-changed=src/torch/shim.cpp");
    #[cfg(feature = "tch")]
    {
        let lib = std::env::var_os("DEP_TCH_LIBTORCH_LIB").expect("torch-sys names its libtorch");
        let include = std::path::Path::new(&lib).with_file_name("include");
        cc::Build::new()
            .cpp(true)
            .std("c++17")
            .warnings(false)
            .include(include)
            .file("src/torch/shim.cpp")
            .compile("dsgseg_shim");
    }
}
