// RUN: fusion-opt %s --copy-back=narrow-only | FileCheck %s --check-prefix=NARROW
// RUN: fusion-opt %s --copy-back | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// NARROW-NOT:  u.new
// CHECK-LABEL: @reads_other_points
// CHECK:       %[[NEW:.*]] = dist.buffer "u.new" computed
// CHECK:       dist.write %[[NEW]]
// CHECK:       %[[BACK:.*]] = dist.read %[[NEW]] [0]
// CHECK-NEXT:  dist.write %0 = %[[BACK]]
func.func @reads_other_points() {
  %u = dist.buffer "u" state : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [1] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}

// CHECK-LABEL: @in_place
// CHECK-NOT:   u.new
func.func @in_place() {
  %u = dist.buffer "u" state : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [0] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}
