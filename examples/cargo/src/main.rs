//! Writes the embedded module to standard output.

use std::io::{self, Write};

static FILL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spv/fill.spv"));

fn main() -> io::Result<()> {
    io::stdout().write_all(FILL)
}
