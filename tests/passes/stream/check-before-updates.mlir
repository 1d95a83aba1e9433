// RUN: opt --tilery-stream-check-before-updates

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%bytes: !stream.binding) {
      return
    }
  }
}

util.global private mutable @table : !stream.resource

// The loop is run once more, for its first assertion alone. The second one needs the update.
func.func @f(%n: index, %trips: index) {
  %old = util.global.load @table : !stream.resource
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^test(%c0, %old : index, !stream.resource)
^test(%i: index, %table: !stream.resource):
  %goes_on = arith.cmpi slt, %i, %trips : index
  cf.cond_br %goes_on, ^body, ^end
^body:
  %fits = arith.cmpi slt, %i, %n : index
  cf.assert %fits, "known beforehand"
  %new = stream.async.dispatch @e::@f(%table) : (!stream.resource{%n}) -> %table{%n}
  %next = arith.addi %i, %c1 : index
  cf.br ^test(%next, %new : index, !stream.resource)
^end:
  %is_fine = stream.resource.load %table[%c0] : i1
  cf.assert %is_fine, "known afterwards"
  util.global.store %table, @table : !stream.resource
  return
}
