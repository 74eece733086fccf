// RUN: fusion-opt %s --double-buffer | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK-LABEL: @later_stages_read_the_twin
// CHECK:       %[[TWIN:.*]] = dist.buffer "u.twin" state
// CHECK:       dist.read %0 [1]
// CHECK-NEXT:  dist.write %[[TWIN]]
// CHECK:       dist.read %[[TWIN]] [0]
// CHECK:       dist.swap %0, %[[TWIN]]
func.func @later_stages_read_the_twin() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [1] : !b -> f64
      dist.write %u = %value : !b, f64
    }
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [0] : !b -> f64
      dist.write %v = %value : !b, f64
    }
  }
  return
}

// CHECK-LABEL: @there_and_back
// CHECK-NOT:   dist.swap
func.func @there_and_back() {
  %u = dist.buffer "u" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [1] : !b -> f64
      dist.write %u = %value : !b, f64
    }
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [-1] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  return
}

// CHECK-LABEL: @in_place
// CHECK-NOT:   twin
func.func @in_place() {
  %u = dist.buffer "u" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [0] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  return
}
