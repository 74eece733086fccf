// RUN: fusion-opt %s --overlap-reductions | FileCheck %s

!total = !dist.buffer<f64>
!line = !dist.buffer<f64, x>
field.axis @x periodic {dist.layout = 0}
field.axis @y periodic {dist.layout = 0}
field.decompose "tiles" ["x", "y"]

// CHECK-LABEL: @one_message
// CHECK-NEXT:  dist.combine ["sum", "max"] %arg0, %arg1 ["x", "y"] :
// CHECK-NEXT:  dist.get
// CHECK-NEXT:  dist.combine ["sum"] %arg2 ["y"] :
func.func @one_message(%a: !total, %b: !total, %rows: !line) {
  dist.combine ["sum"] %a ["x", "y"] : !total
  %sum = dist.get %a : !total -> f64
  dist.combine ["max"] %b ["y", "x"] : !total
  dist.combine ["sum"] %rows ["y"] : !line
  return
}

// CHECK-LABEL: @behind_other_work
// CHECK:       dist.combine {{.*}} {deferred}
// CHECK-NEXT:  dist.sweep
// CHECK:       dist.await %arg0
// CHECK-NEXT:  dist.get
func.func @behind_other_work(%a: !total, %u: !line, %e: f64) {
  dist.combine ["sum"] %a ["x"] : !total
  %sum = dist.get %a : !total -> f64
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
      dist.write %u = %e : !line, f64
    }
  }
  return
}

// CHECK-LABEL: @needed_at_once
// CHECK-NOT:   deferred
func.func @needed_at_once(%a: !total, %u: !line) {
  dist.combine ["sum"] %a ["x"] : !total
  %sum = dist.get %a : !total -> f64
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#dist.extent<0, 0, 0, 0>]} {
      dist.write %u = %sum : !line, f64
    }
  }
  return
}
