// RUN: fusion-opt %s --mark-streams | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK-LABEL: @into_a_twin
// CHECK:       dist.read %0 [-1] :
// CHECK-NEXT:  dist.read %0 [1] {leading}
// CHECK:       dist.write %1 = %{{.*}} {streaming}
func.func @into_a_twin() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %behind = dist.read %u [-1] : !b -> f64
      %ahead = dist.read %u [1] : !b -> f64
      %sum = field.map add %behind, %ahead : f64, f64 -> f64
      dist.write %v = %sum : !b, f64
    }
  }
  return
}

// CHECK-LABEL: @in_place
// CHECK-NOT:   streaming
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
