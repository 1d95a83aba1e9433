//! What a profiled call reports.

use std::time::{Duration, Instant};

/// One dispatch or transfer of a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The kernel's name, or `(copy)` or `(fill)`.
    pub kernel: String,
    /// The nodes of the model that it computes; empty if the module does not say.
    pub source: String,
    /// The number of workgroups in x, y and z; zeros for a transfer.
    pub workgroups: [u32; 3],
    /// Its arithmetic operations, if the module counts them.
    pub flops: Option<f64>,
    /// When it started.
    pub began: Instant,
    /// From its start until its last workgroup ended.
    pub time: Duration,
    /// The place in [`Options::devices`](crate::Options::devices) of the device that ran it.
    pub device: usize,
}

/// Evaluates a polynomial such as `294912*w0*m0+64`. The workload leads the constants, two words to a value; a factor
/// `m` is a part of it that the kernel reads from memory instead.
pub(crate) fn flops(polynomial: &str, constants: &[u32], in_memory: impl Fn(u16) -> Option<u64>) -> Option<f64> {
    let factor = |text: &str| match text.split_at_checked(1)? {
        ("w", index) => {
            let &[low, high] = constants.as_chunks().0.get(index.parse::<usize>().ok()?)?;
            Some((u64::from(high) << 32 | u64::from(low)) as f64)
        }
        ("m", index) => Some(in_memory(index.parse().ok()?)? as f64),
        _ => Some(text.parse::<i64>().ok()? as f64),
    };
    polynomial.split('+').map(|term| term.split('*').map(|text| factor(text.trim())).product::<Option<f64>>()).sum()
}

#[cfg(test)]
mod tests {
    use super::flops;

    #[test]
    fn flops_follow_the_workload() {
        let flops = |polynomial, constants: &[u32]| flops(polynomial, constants, |index| (index == 0).then_some(7));
        assert_eq!(flops("2*w0*m0", &[3, 0]), Some(42.0));
        assert_eq!(flops("10*w0*w1+64", &[3, 0, 5, 0]), Some(214.0));
        assert_eq!(flops("w0+-2", &[2, 1]), Some(4294967296.0));
        for unknown in ["", "w1", "m1", "matmul 8x8"] {
            assert_eq!(flops(unknown, &[3, 0]), None);
        }
    }
}
