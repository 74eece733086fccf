// RUN: fusion-opt %s --form-sweeps=fuse=false | FileCheck %s --check-prefix=APART
// RUN: fusion-opt %s --form-sweeps | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// APART-COUNT-2: dist.sweep
// APART-LABEL: @across_a_scan
// CHECK-LABEL: @at_a_distance
// CHECK:       dist.sweep
// CHECK-NOT:   dist.sweep
func.func @at_a_distance() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [1] : !b -> f64
    dist.write %v = %value : !b, f64
  }
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %v [-1] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}

// CHECK-LABEL: @across_a_scan
// CHECK:       dist.sweep
// CHECK:       dist.scan
// CHECK:       dist.sweep
func.func @across_a_scan() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [0] : !b -> f64
    dist.write %v = %value : !b, f64
  }
  dist.scan %v "x" : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %v [0] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}
