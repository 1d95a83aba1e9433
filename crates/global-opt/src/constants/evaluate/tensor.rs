//! The values of evaluation, and reading and writing their elements as bits.

use tilery_ir::{Attr, Blob, Dense, Error, Result, Type};

/// Row-major elements, or one that stands for all. A scalar has no dimensions. The bytes may be unaligned.
#[derive(Clone)]
pub struct Tensor {
    pub element: Type,
    pub shape: Vec<i64>,
    pub data: Blob,
}

/// Runs `$body` with `$W` as a constant, which turns copies of elements into plain moves.
macro_rules! with_width {
    ($width:expr, $W:ident => $body:expr) => {
        with_width!($width, $W => $body, 1 2 4 8)
    };
    ($width:expr, $W:ident => $body:expr, $($n:literal)*) => {
        match $width {
            $($n => {
                const $W: usize = $n;
                $body
            })*
            _ => unreachable!("elements have 1, 2, 4 or 8 bytes"),
        }
    };
}
pub(super) use with_width;

pub fn widen<const W: usize>(bytes: [u8; W]) -> u64 {
    let mut wide = [0; 8];
    wide[..W].copy_from_slice(&bytes);
    u64::from_le_bytes(wide)
}

pub fn narrow<const W: usize>(bits: u64) -> [u8; W] {
    std::array::from_fn(|index| bits.to_le_bytes()[index])
}

/// Replaces each offset by the element of `bytes` there.
pub fn gather(width: usize, bytes: &[u8], lanes: &mut [u64]) {
    with_width!(width, W => {
        let elements = bytes.as_chunks::<W>().0;
        lanes.iter_mut().for_each(|lane| *lane = widen(elements[*lane as usize]));
    });
}

pub fn scatter(width: usize, bytes: &mut [u8], offsets: impl Iterator<Item = u64>, lanes: &[u64]) {
    with_width!(width, W => {
        let elements = bytes.as_chunks_mut::<W>().0;
        offsets.zip(lanes).for_each(|(offset, &lane)| elements[offset as usize] = narrow(lane));
    });
}

fn width_of(element: &Type) -> Result<usize> {
    let width = element.storage_bytes().filter(|&width| width <= 8 && element.is_scalar());
    width.ok_or_else(|| Error::new(format!("values of the type {element} cannot be evaluated")))
}

pub fn count_of(shape: &[i64]) -> Result<usize> {
    let product = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size.max(1)).filter(|_| size >= 0));
    let count = product.ok_or_else(|| Error::new(format!("a tensor cannot have the shape {shape:?}")))?;
    Ok(if shape.contains(&0) { 0 } else { count as usize })
}

/// In elements.
pub fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product()).collect()
}

/// Zeroed room for elements. Fresh pages are zero already, so this writes nothing.
pub fn allocate(count: usize, width: usize) -> Result<Vec<u8>> {
    let bytes = count.checked_mul(width).filter(|&bytes| Vec::<u8>::new().try_reserve_exact(bytes).is_ok());
    Ok(vec![0; bytes.ok_or_else(|| Error::new(format!("there is no memory for a tensor of {count} elements")))?])
}

impl Tensor {
    pub fn splat(element: &Type, shape: Vec<i64>, bits: u64) -> Result<Self> {
        count_of(&shape)?;
        let data = Blob::new(bits.to_le_bytes()).slice(0..width_of(element)?).expect("at most eight bytes");
        Ok(Self { element: element.clone(), shape, data })
    }

    pub fn scalar(element: &Type, bits: u64) -> Result<Self> {
        Self::splat(element, Vec::new(), bits)
    }

    pub fn from_dense(dense: &Dense) -> Result<Self> {
        let (element, shape) = (dense.ty().element(), dense.ty().shape().to_vec());
        let zeros = Self::splat(element, shape, 0)?;
        Ok(if dense.is_empty() { zeros } else { Self { data: dense.data().clone(), ..zeros } })
    }

    pub fn from_attr(attr: &Attr) -> Result<Self> {
        match (attr.as_dense().filter(|dense| dense.ty().is_tensor()), attr.ty().zip(attr.bits())) {
            (Some(dense), _) => Self::from_dense(dense),
            (None, Some((ty, bits))) => {
                Self::scalar(&ty, bits & u64::MAX >> (64 - ty.bits().unwrap_or(64).clamp(1, 64)))
            }
            (None, None) => Err(Error::new("the value of this constant is not known")),
        }
    }

    pub fn to_dense(&self) -> Result<Dense> {
        Dense::new(Type::tensor(self.shape.clone(), self.element.clone()), self.data.clone()).map_err(Error::new)
    }

    /// The same type and shape with other elements.
    pub fn with_data(&self, bytes: Vec<u8>) -> Self {
        if bytes.is_empty() { self.clone() } else { Self { data: Blob::new(bytes), ..self.clone() } }
    }

    pub fn width(&self) -> usize {
        self.element.storage_bytes().expect("checked on construction")
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product::<i64>() as usize
    }

    pub fn is_splat(&self) -> bool {
        self.data.len() == self.width()
    }

    /// In stored elements, so zero for a splat.
    pub fn strides(&self) -> Vec<i64> {
        if self.is_splat() { vec![0; self.shape.len()] } else { row_major_strides(&self.shape) }
    }

    /// The stored element at `offset`, zero-extended.
    pub fn bits(&self, offset: usize) -> u64 {
        with_width!(self.width(), W => widen(self.data.as_chunks::<W>().0[offset]))
    }

    /// Replaces each offset by the element that is stored there.
    pub fn gather(&self, lanes: &mut [u64]) {
        gather(self.width(), &self.data, lanes);
    }

    /// A copy of every element.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = allocate(self.count(), self.width())?;
        if !self.is_splat() {
            bytes.copy_from_slice(&self.data);
        } else if self.bits(0) != 0 {
            with_width!(self.width(), W => bytes.as_chunks_mut::<W>().0.fill(narrow(self.bits(0))));
        }
        Ok(bytes)
    }
}
