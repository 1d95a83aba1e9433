//! A table that is gathered from and multiplied by is stored once. It is too large for a test file.

use tilery::CompileOptions;
use tilery::runtime::{Context, Module, Options, Tensor};

/// The rows do not fill the last panel.
const ROWS: usize = 2003;
const WIDTH: usize = 40;

fn constant(values: &[f32], shape: &str) -> String {
    let digits: String = values.iter().map(|value| format!("{:08X}", value.to_bits().swap_bytes())).collect();
    format!("arith.constant dense<\"0x{digits}\"> : tensor<{shape}xf32>")
}

/// Gathers rows of `table`, and multiplies by `transposed`, or else by the table itself. Returns the module's size.
fn check(table: &[f32], transposed: Option<&[f32]>) -> usize {
    let (rows, columns) = (format!("{ROWS}x{WIDTH}"), format!("{WIDTH}x{ROWS}"));
    let turn = format!("linalg.transpose ins(%table : tensor<{rows}xf32>) outs(%room : tensor<{columns}xf32>)");
    let weights = transposed.map_or(turn + " permutation = [1, 0]", |values| constant(values, &columns));
    let (table_text, sums) = (constant(table, &rows), format!("tensor<1x{ROWS}xf32>"));
    let text = format!(
        "func.func @main(%ids: tensor<5xi64>, %x: tensor<1x{WIDTH}xf32>) -> (tensor<5x{WIDTH}xf32>, {sums}) {{
           %table = {table_text}
           %empty = tensor.empty() : tensor<5x{WIDTH}xf32>
           %rows = linalg.generic {{
               indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
               iterator_types = [\"parallel\", \"parallel\"]}}
               ins(%ids : tensor<5xi64>) outs(%empty : tensor<5x{WIDTH}xf32>) {{
           ^bb0(%id: i64, %unused: f32):
             %row = arith.index_cast %id : i64 to index
             %column = linalg.index 1 : index
             %element = tensor.extract %table[%row, %column] : tensor<{rows}xf32>
             linalg.yield %element : f32
           }} -> tensor<5x{WIDTH}xf32>
           %room = tensor.empty() : tensor<{columns}xf32>
           %weights = {weights}
           %zeros = arith.constant dense<0.0> : {sums}
           %sums = linalg.matmul ins(%x, %weights : tensor<1x{WIDTH}xf32>, tensor<{columns}xf32>)
               outs(%zeros : {sums}) -> {sums}
           return %rows, %sums : tensor<5x{WIDTH}xf32>, {sums}
         }}"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let bytes = tilery::compile(&file, &CompileOptions::default()).unwrap();
    let size = bytes.len();

    let (ids, mut last_only) = ([77, ROWS as i64 - 1, 0, -5, ROWS as i64 + 1], [0.0f32; WIDTH]);
    last_only[WIDTH - 1] = 1.0;
    let inputs = [Tensor::from_slice(&[5], &ids), Tensor::from_slice(&[1, WIDTH], &last_only)];
    let mut context = Context::new(&Module::from_bytes(bytes).unwrap(), &Options::default()).unwrap();
    let results = context.call("main", &inputs.map(|input| input.unwrap().into())).unwrap();
    let result = |index: usize| results[index].as_tensor().unwrap().as_slice::<f32>().unwrap();
    let row = |id: i64| &table[id.clamp(0, ROWS as i64 - 1) as usize * WIDTH..][..WIDTH];
    assert_eq!(result(0), ids.map(row).concat());
    assert_eq!(result(1), &transposed.map_or_else(|| transpose(table), <[f32]>::to_vec)[(WIDTH - 1) * ROWS..]);
    size
}

fn transpose(table: &[f32]) -> Vec<f32> {
    (0..WIDTH).flat_map(|column| table[column..].iter().step_by(WIDTH).copied()).collect()
}

#[test]
fn a_tied_table_is_stored_once() {
    let wide: Vec<f32> = (0..ROWS * WIDTH).map(|index| index as f32).collect();
    let exact_in_bf16: Vec<f32> = (0..ROWS * WIDTH).map(|index| (index % 251) as f32).collect();
    for (table, bytes) in [(wide, 4), (exact_in_bf16, 2)] {
        let (once, mut transposed) = (ROWS * WIDTH * bytes, transpose(&table));
        assert!(check(&table, None) < once * 3 / 2);
        assert!(check(&table, Some(&transposed)) < once * 3 / 2);
        transposed[ROWS * WIDTH - 1] = -1.0;
        assert!(check(&table, Some(&transposed)) > once * 2);
    }
}
