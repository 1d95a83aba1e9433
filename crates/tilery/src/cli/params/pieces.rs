//! Passes data on in pieces of whole elements, so that no parameter is ever held whole.

use std::io::{self, Write};
use tilery_parameters::Data;

const UNITS_IN_A_PIECE: usize = 4096;

/// Each piece is a multiple of `unit` bytes, if the data is.
pub fn for_each(data: &Data, unit: usize, take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let mut cutter = Cutter { piece: Vec::new(), full: unit * UNITS_IN_A_PIECE, take };
    data.write_to(&mut cutter)?;
    (cutter.take)(&cutter.piece)
}

struct Cutter<F> {
    piece: Vec<u8>,
    full: usize,
    take: F,
}

impl<F: FnMut(&[u8]) -> io::Result<()>> Write for Cutter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = bytes.len().min(self.full - self.piece.len());
        self.piece.extend_from_slice(&bytes[..count]);
        if self.piece.len() == self.full {
            (self.take)(&self.piece)?;
            self.piece.clear();
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
