// What one-shot-bufferize makes of external globals. Every run starts from the same file.
// PARAMETERS: "total=2xi32=1 2" "step=2xi32=10 20"

memref.global "private" @total : memref<2xi32>
memref.global "private" constant @step : memref<2xi32>

// CALL: main --repeat=3 --expected_output="2xi32=31 62"
// CALL: main --expected_output="2xi32=11 22"
func.func @main() -> memref<2xi32> {
  %total = memref.get_global @total : memref<2xi32>
  %step = memref.get_global @step : memref<2xi32>
  linalg.add ins(%total, %step : memref<2xi32>, memref<2xi32>) outs(%total : memref<2xi32>)
  return %total : memref<2xi32>
}
