// RUN: opt --tilery-stream-read-before-updates

stream.executable private @e {
  stream.executable.export public @f
  builtin.module {
    func.func @f(%bytes: !stream.binding) {
      return
    }
  }
}

util.global private mutable @table : !stream.resource

func.func @f(%n: index) -> (!stream.resource, i32) {
  %old = util.global.load @table : !stream.resource
  %new = stream.async.dispatch @e::@f(%old) : (!stream.resource{%n}) -> %old{%n}
  %copy = stream.async.clone %new : !stream.resource{%n}
  %replaced = stream.resource.load %old[%n] : i32
  util.global.store %new, @table : !stream.resource
  return %copy, %replaced : !stream.resource, i32
}
