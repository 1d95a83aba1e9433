// For each point, the distance to the nearest centre, along the axes.
func.func @nearest(%points: tensor<?x3xf32>, %centres: tensor<?x3xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %far = arith.constant 0x7F800000 : f32
  %m = tensor.dim %points, %c0 : tensor<?x3xf32>
  %n = tensor.dim %centres, %c0 : tensor<?x3xf32>
  %pairs = tensor.empty(%m, %n) : tensor<?x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%pairs : tensor<?x?xf32>) -> tensor<?x?xf32>

  // Each workgroup calls add_distances on 32 points and 32 centres. The body says what that must compute.
  %distances = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"],
      iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"add_distances", bitcode>,
      hal.executable.objects = [#hal.executable.object<{path = "add_distances.o"}>],
      lowering_config = #iree_codegen.lowering_config<tile_sizes = [[32, 32, 0]]>}
      ins(%points, %centres : tensor<?x3xf32>, tensor<?x3xf32>) outs(%zeros : tensor<?x?xf32>) {
  ^bb0(%point: f32, %centre: f32, %sum: f32):
    %difference = arith.subf %point, %centre : f32
    %distance = math.absf %difference : f32
    %next = arith.addf %sum, %distance : f32
    linalg.yield %next : f32
  } -> tensor<?x?xf32>

  // This one's microkernel is the function below.
  %each = tensor.empty(%m) : tensor<?xf32>
  %start = linalg.fill ins(%far : f32) outs(%each : tensor<?xf32>) -> tensor<?xf32>
  %nearest = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (m)>],
      iterator_types = ["parallel", "reduction"],
      iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"least_of_rows", memref>}
      ins(%distances : tensor<?x?xf32>) outs(%start : tensor<?xf32>) {
  ^bb0(%distance: f32, %least: f32):
    %next = arith.minimumf %least, %distance : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  return %nearest : tensor<?xf32>
}

!rows = memref<?x?xf32, strided<[?, 1], offset: ?>>
!row = memref<?xf32, strided<[1], offset: ?>>

func.func private @least_of_rows(%rows: !rows, %least: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %rows, %c0 : !rows
  %n = memref.dim %rows, %c1 : !rows
  scf.for %i = %c0 to %m step %c1 {
    %first = memref.load %least[%i] : !row
    %last = scf.for %j = %c0 to %n step %c1 iter_args(%so_far = %first) -> f32 {
      %element = memref.load %rows[%i, %j] : !rows
      %next = arith.minimumf %so_far, %element : f32
      scf.yield %next : f32
    }
    memref.store %last, %least[%i] : !row
  }
  return
}
