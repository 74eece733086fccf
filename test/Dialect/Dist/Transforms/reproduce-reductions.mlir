// RUN: fusion-opt %s --reproduce-reductions | FileCheck %s

!plane = !dist.buffer<f64, x, y>
!line = !dist.buffer<f64, x>
!total = !dist.buffer<f64>
!counts = !dist.buffer<i64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic
field.axis @y periodic

// CHECK-LABEL: @to_a_scalar
// CHECK:       dist.accumulate sum {{.*}} {dist.exact}
func.func @to_a_scalar(%e: f64, %total: !total) {
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    dist.accumulate sum %total, %e : !total, f64
  }
  return
}

// The operand is computed twice, and never stored.
// CHECK-LABEL:   @to_an_array
// CHECK:         %[[ROWS:.*]] = dist.buffer "rows"
// CHECK-NEXT:    %[[PEAK:.*]] = dist.buffer "rows.peak" computed : !dist.buffer<f64, x>
// CHECK-COUNT-3: dist.buffer "rows.slice" computed : !dist.buffer<f64, x>
// CHECK-NOT:     dist.buffer "
// CHECK:         dist.count "y"
// CHECK:         dist.read %{{.*}} [0, 0]
// CHECK-NEXT:    %[[SIZE:.*]] = field.map abs
// CHECK-NEXT:    dist.accumulate max %[[PEAK]], %[[SIZE]]
// CHECK:         dist.combine ["max"] %[[PEAK]] ["y"]
// CHECK:         dist.read %{{.*}} [0, 0]
// CHECK:         dist.read %[[PEAK]]
// CHECK-COUNT-3: dist.accumulate sum
// CHECK:         dist.combine ["sum", "sum", "sum"]
// CHECK:         dist.stage ["x"]
// CHECK:         dist.write %[[ROWS]]
// CHECK-NOT:     dist.combine
func.func @to_an_array() {
  %u = dist.buffer "u" state : !plane
  %rows = dist.buffer "rows" computed : !line
  dist.clear sum %rows : !line
  dist.stage ["x", "y"] attributes {half = array<i1: false, false>, extents = [#own, #own]} {
    %value = dist.read %u [0, 0] : !plane -> f64
    dist.accumulate sum %rows, %value : !line, f64
  }
  dist.combine ["sum"] %rows ["y"] : !line
  return
}

// CHECK-LABEL: @ties
// CHECK:       %[[UNSIGNED:.*]] = field.map add %arg0
// CHECK-NEXT:  field.map eq %[[UNSIGNED]], %[[UNSIGNED]]
// CHECK-NEXT:  %[[TERM:.*]] = field.map select
// CHECK-NEXT:  dist.accumulate min %arg1, %[[TERM]]
func.func @ties(%e: f64, %total: !total) {
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    dist.accumulate min %total, %e : !total, f64
  }
  return
}

// CHECK-LABEL: @ints_are_exact_already
// CHECK-NEXT:  dist.stage
// CHECK-NEXT:  dist.accumulate sum %arg1, %arg0 :
func.func @ints_are_exact_already(%e: i64, %counts: !counts) {
  dist.stage ["x", "y"] attributes {half = array<i1: false, false>, extents = [#own, #own]} {
    dist.accumulate sum %counts, %e : !counts, i64
  }
  return
}
