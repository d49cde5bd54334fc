//! Has the linker keep down the memory that a release build takes on Linux.
//!
//! Most of the app's memory is its own code, which is loaded in blocks. Left among the rest, code
//! that watching a room never calls, such as the host's, would be loaded along with it.

use std::{env, error::Error, fs, path::Path, process::Command};

/// Parts of mangled names, each of which gets a stretch of its own. The first two are always used,
/// and would otherwise be strewn over the others.
const APART: &str = "drop_in_place clap_builder rmcp axum rusqlite serde_path_to_error \
    roomwatch4host roomwatch..host roomwatch4demo curve25519 clap_complete pulldown syntect \
    fancy_regex webpki 2h2 h2.. similar roomwatch4diff argon2 rustc_demangle gimli addr2line";
/// The first glibc that loads packed relocations.
const PACKS_FROM: u32 = 36;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // Not every linker takes a script, but those that Rust uses by itself do.
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some()
        || env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    let target = env::var("TARGET")?;
    let is_for_this_linux = target.ends_with("linux-gnu") && target == env::var("HOST")?;
    if env::var("PROFILE")? != "release" || !is_for_this_linux || has_own_linker {
        return Ok(());
    }
    let apart: String = APART.split(' ').map(|name| format!("*(.text.*{name}*) ")).collect();
    let script = Path::new(&env::var("OUT_DIR")?).join("apart.ld");
    fs::write(&script, format!("SECTIONS {{ .text.apart : {{ {apart}}} }} INSERT AFTER .text;"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    if glibc_minor().is_some_and(|minor| minor >= PACKS_FROM) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    Ok(())
}

fn glibc_minor() -> Option<u32> {
    let said = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    str::from_utf8(&said).ok()?.trim().strip_prefix("glibc 2.")?.split('.').next()?.parse().ok()
}
