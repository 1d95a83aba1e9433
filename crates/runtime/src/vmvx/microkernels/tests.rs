//! What compiled modules do not ask of the microkernels: transposed tiles, tiles of any size, and bad arguments.

use crate::error::Result;
use crate::limits::{Budget, Limits};
use crate::memory::Buffer;
use crate::vm::{Ref, Registers};
use std::sync::Arc;
use tilery_abi::vmvx::{Microkernel, flags};

/// Gives the buffers afterwards. They and the numbers take their places as the signature says.
fn call(name: &str, buffers: &[&[u32]], numbers: &[i64]) -> Result<Vec<Vec<u32>>> {
    let microkernel = Microkernel::named(name).unwrap();
    let filled = |words: &&[u32]| {
        let mut buffer = Buffer::zeroed(4 * words.len()).unwrap();
        buffer.bytes_mut().unwrap().copy_from_slice(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
        Ref::Bytes(Arc::new(buffer))
    };
    let (mut refs, mut cells) =
        (Vec::from_iter(buffers.iter().map(filled)), Vec::from_iter(numbers.iter().map(|&n| n as u64)));
    let (mut places, letters) = ([0.., 0..], microkernel.signature()[1..].split('_').next().unwrap());
    let listed: Vec<u16> = letters.chars().map(|letter| places[usize::from(letter == 'r')].next().unwrap()).collect();
    let (registers, mut budget) = (Registers { cells: &mut cells, refs: &mut refs }, Budget::new(Limits::default()));
    budget.begin_call();
    super::call(microkernel, registers.arguments(&listed, &[]), &mut Vec::new(), &mut budget)?;
    let words =
        |held: &Ref| held.bytes().unwrap().bytes().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    Ok(refs.iter().map(words).collect())
}

#[test]
fn tiles_are_padded_and_transposed_and_come_back() {
    let matrix = [1, 2, 3, 4, 5, 6, 7, 8, 9];
    for (order, expected) in [
        (0, [1, 2, 4, 5, 3, 77, 6, 77, 7, 8, 77, 77, 9, 77, 77, 77]),
        (flags::TRANSPOSE_INNER, [1, 4, 2, 5, 3, 6, 77, 77, 7, 77, 8, 77, 9, 77, 77, 77]),
        (flags::TRANSPOSE_OUTER, [1, 2, 4, 5, 7, 8, 77, 77, 3, 77, 6, 77, 9, 77, 77, 77]),
    ] {
        let given = i64::from(flags::I32 | order);
        let packed = call("vmvx.pack", &[&matrix, &[0; 16]], &[0, 3, 1, 0, 8, 4, 3, 3, 2, 2, 2, 2, 77, given]).unwrap();
        assert_eq!(packed[1], expected);
        let transposed =
            call("vmvx.unpack", &[&expected, &[0; 9]], &[0, 8, 4, 0, 1, 3, 2, 2, 2, 2, 3, 3, given]).unwrap();
        assert_eq!(transposed[1], [1, 4, 7, 2, 5, 8, 3, 6, 9]);
    }
}

#[test]
fn products_are_right_for_every_shape_of_tile() {
    for [rows, columns, steps] in [[6, 16, 1], [7, 16, 1], [13, 8, 1], [3, 5, 2]] {
        let factor = |place: usize| (place * 5 % 13) as f32 - 6.0;
        let [lhs, rhs] =
            [rows, columns].map(|lines| Vec::from_iter((0..3 * lines * steps).map(|place| factor(place).to_bits())));
        let at = |lines, line, step: usize| factor((step / steps * lines + line) * steps + step % steps);
        let sum = |place| {
            (0..3 * steps).map(|step| at(rows, place / columns, step) * at(columns, place % columns, step)).sum::<f32>()
        };
        let given = [rows, columns, steps, (flags::F32 | flags::ACCUMULATE) as usize].map(|number| number as i64);
        let (sums, numbers) =
            (vec![0.5f32.to_bits(); rows * columns], [&[0, 0, 0, 0, 0, 0, 1, 1, 3], &given[..]].concat());
        let expected = Vec::from_iter((0..rows * columns).map(|place| (sum(place) + 0.5).to_bits()));
        assert_eq!(call("vmvx.mmt4d", &[&lhs, &rhs, &sums], &numbers).unwrap()[2], expected);
    }
}

/// With any others, IREE's modules would overwrite their next matrix or skip part of this one.
#[test]
fn tile_sizes_are_sixteen_unless_any_will_do() {
    for operand in 1..=3 {
        let given = flags::F32 << flags::QUERY_TYPE_SHIFT | operand;
        assert_eq!(super::product::tile_sizes(given).unwrap(), [16, 16]);
        let sizes = super::product::tile_sizes(given | flags::QUERY_ANY_TILE).unwrap();
        assert!(sizes[0] * sizes[1] <= 64, "{sizes:?}");
        assert!(sizes.iter().all(|&size| 16 % size == 0), "{sizes:?}");
    }
}

#[test]
fn bad_arguments_are_errors() {
    let message = |name, buffers: &[&[u32]], numbers: &[i64]| call(name, buffers, numbers).unwrap_err().to_string();
    for source in [[1, 2, 1], [-1, 2, 1], [3, -2, -1], [0, i64::MAX, 1], [i64::MAX, 0, 0], [0, 1 << 62, 1 << 62]] {
        let numbers = [&source[..], &[0, 2, 1, 2, 2]].concat();
        assert!(message("vmvx.copy.2d.x32", &[&[0; 4], &[0; 4]], &numbers).contains("outside a buffer of 16 bytes"));
    }
    assert!(message("vmvx.divs.2d.i32", &[&[1], &[0], &[0]], &[0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1]).contains("by zero"));
    assert!(
        message("vmvx.pack", &[&[0; 9], &[0; 4]], &[0, 3, 1, 0, 4, 4, 3, 3, 1, 1, 2, 2, 0, 1]).contains("do not cover")
    );
}
