//! Buffers in NumPy's `.npy` format.

use super::{Argument, Element};
use npyz::{DType, NpyHeader, Order, WriteOptions, WriterBuilder};
use std::fs;
use std::io::{self, Error};
use std::path::Path;

/// The shape and the bytes of an array that must have `length` elements of the type.
pub fn read(path: &Path, element: Element, length: usize) -> io::Result<(Vec<u64>, Vec<u8>)> {
    let file = fs::read(path)?;
    let mut data = &file[..];
    let header = NpyHeader::from_reader(&mut data)?;
    let (found, wanted) = (header.dtype().descr(), numpy_type(element).descr());
    let problem = if found != wanted {
        format!("its type is {found}, and {element} needs {wanted}")
    } else if header.len() != length as u64 {
        format!("it has {} elements, not {length}", header.len())
    } else if header.order() != Order::C && header.shape().len() > 1 {
        "it is in Fortran order; save numpy.ascontiguousarray of it".to_owned()
    } else if data.len() != length * element.bytes() {
        "its data is not as long as its header says".to_owned()
    } else {
        return Ok((header.shape().to_vec(), data.to_vec()));
    };
    Err(Error::other(problem))
}

impl Argument {
    /// The buffer as the contents of a `.npy` file.
    pub fn to_npy(&self) -> io::Result<Vec<u8>> {
        let options = WriteOptions::new_header_only().dtype(numpy_type(self.element));
        let mut file = options.shape(&self.shape).writer(Vec::new()).write_header_only()?;
        file.extend(&self.bytes);
        Ok(file)
    }
}

fn numpy_type(element: Element) -> DType {
    DType::Plain(element.numpy_type().parse().expect("every element has a NumPy type"))
}
