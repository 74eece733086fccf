// RUN: fusion-opt %s --plan-buffers | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK:     dist.buffer "u" state {margins = array<i64: 0, 2>}
// CHECK:     dist.buffer "twin" state {margins = array<i64: 0, 2>}
// CHECK-NOT: "unused"
// CHECK:     dist.buffer "a" computed {lifetime = array<i64: 9, 10>
// CHECK:     dist.buffer "b" computed {lifetime = array<i64: 11, 12>
func.func @two_temporaries() {
  %u = dist.buffer "u" state : !b
  %twin = dist.buffer "twin" state : !b
  %unused = dist.buffer "unused" state : !b
  %a = dist.buffer "a" computed : !b
  %b = dist.buffer "b" computed : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [2] : !b -> f64
      dist.write %a = %value : !b, f64
    }
  }
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %a [0] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [0] : !b -> f64
      dist.write %b = %value : !b, f64
    }
  }
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %b [0] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  dist.swap %u, %twin : !b
  return
}
