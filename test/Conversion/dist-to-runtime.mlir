// RUN: fusion-opt %s --dist-to-runtime | FileCheck %s --implicit-check-not=field. --implicit-check-not=dist.

!b = !dist.buffer<f64, x>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]
field.state @n param : i64

// Everything is declared before the loop, which only executes it.
// CHECK: rt.variable
// CHECK: rt.call method "param"
// CHECK: rt.call method "define_axis"
// CHECK: rt.call method "declare_layout"
// CHECK: %[[U:.*]] = rt.call method "declare_array"
// CHECK: rt.call method "allocate"
// CHECK: %[[HALO:.*]] = rt.call method "declare_halo"
// CHECK: rt.call method "open_outputs"
// CHECK: rt.call method "begin_stepping"
// CHECK: rt.loop
// CHECK: rt.call method "fill"(%[[HALO]], %[[U]])
// CHECK: rt.break_unless
// CHECK: rt.call method "end_stepping"
func.func @fusion.simulate() {
  field.declarations {
    %eight = arith.constant 8 : i64
    %end = arith.constant 1.0 : f64
    %n = field.param "n" %eight : i64 "8" ""
    field.store @n = %n : i64
    field.define_axis "x" (%end, %end, %n : f64, f64, i64)
  }
  %u = dist.buffer "u" state {margins = array<i64: 1, 0>} : !b
  field.loop time {
    dist.halo %u [1] [0] {ghosts = array<i1: false>} : !b
    %false = arith.constant false
    field.break_unless %false
  }
  return
}
