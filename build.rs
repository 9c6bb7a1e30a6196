//! Gives the extension a checksum of its source, by which two machines can tell that they run the same code.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rust/src");
    println!("cargo::rustc-env=SYMCORE_SOURCE={:016x}", checksum(Path::new("rust/src"), 0xcbf2_9ce4_8422_2325)?);
    Ok(())
}

/// FNV-1a, since the standard library's hash may differ between compilers. Line ends differ between checkouts.
fn checksum(path: &Path, sum: u64) -> io::Result<u64> {
    if path.is_dir() {
        let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        return paths.iter().try_fold(sum, |sum, path| checksum(path, sum));
    }
    let bytes = if path.extension().is_some_and(|ending| ending == "rs") { fs::read(path)? } else { Vec::new() };
    let add = |sum: u64, &byte: &u8| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    Ok(bytes.iter().filter(|&&byte| byte != b'\r').fold(sum, add))
}
