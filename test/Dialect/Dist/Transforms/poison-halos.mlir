// RUN: fusion-opt %s --poison-halos | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// A temporary's margins are computed, so only the field's go stale.
// CHECK:      dist.poison %0
// CHECK-NEXT: return
func.func @written() {
  %u = dist.buffer "u" state : !b
  %a = dist.buffer "a" computed : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [0] : !b -> f64
      dist.write %a = %value : !b, f64
    }
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %a [0] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  return
}
