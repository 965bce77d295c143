//! Builds shaders/shaders.yaml into OUT_DIR/spv. `shaderd-client` must be on PATH.

use std::{env, fs, path::PathBuf, process::Command};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    let depfile = out.join("shaders.d");
    let status = Command::new("shaderd-client")
        .args(["build", "shaders/shaders.yaml", "-o"])
        .arg(out.join("spv"))
        .args(["--depfile-target", "shaders", "--depfile"])
        .arg(&depfile)
        .status()
        .expect("cannot run shaderd-client");
    assert!(status.success(), "the shaders did not build");

    // After the first rule, the depfile has an empty rule, "PATH:", for each input.
    let rules = fs::read_to_string(depfile).expect("cannot read the depfile");
    for input in rules.lines().filter_map(|line| line.strip_suffix(':')) {
        let path = input.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$");
        println!("cargo:rerun-if-changed={path}");
    }
}
