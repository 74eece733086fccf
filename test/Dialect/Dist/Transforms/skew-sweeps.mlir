// RUN: fusion-opt %s --skew-sweeps | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// The second stage reads ahead in `v`, and overwrites what the first reads behind in `u`.
// CHECK-LABEL: @leapfrog
// CHECK:       dist.sweep attributes {coupled = ["x"]}
// CHECK:       skews = [#dist.skew<0, 0, 0>]
// CHECK:       skews = [#dist.skew<2, 0, 2>]
func.func @leapfrog() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [-2] : !b -> f64
      dist.write %v = %value : !b, f64
    }
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %v [1] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  return
}

// CHECK-LABEL: @waits_for_its_halo
// CHECK:       dist.sweep {
// CHECK:       skews = [#dist.skew<0, 3, 0>]
func.func @waits_for_its_halo() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.halo %u [3] [0] {ghosts = array<i1: false>} : !b
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [-3] : !b -> f64
      dist.write %v = %value : !b, f64
    }
  }
  return
}
