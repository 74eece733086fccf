// RUN: fusion-opt %s --merge-stages | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK-LABEL: @through_a_temporary
// CHECK-NOT:   computed
// CHECK:       dist.stage
// CHECK-NEXT:  %[[VALUE:.*]] = dist.read %0 [1]
// CHECK-NEXT:  dist.write %1 = %[[VALUE]]
// CHECK-NEXT:  }
// CHECK-NEXT:  return
func.func @through_a_temporary() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  %a = dist.buffer "a" computed : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [1] : !b -> f64
    dist.write %a = %value : !b, f64
  }
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %a [0] : !b -> f64
    dist.write %v = %value : !b, f64
  }
  return
}

// CHECK-LABEL: @read_elsewhere
// CHECK-COUNT-2: dist.stage
func.func @read_elsewhere() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  %w = dist.buffer "w" state : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [0] : !b -> f64
    dist.write %v = %value : !b, f64
  }
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %v [1] : !b -> f64
    dist.write %w = %value : !b, f64
  }
  return
}
