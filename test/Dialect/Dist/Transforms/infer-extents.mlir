// RUN: fusion-opt %s --infer-extents | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// A temporary is computed wherever it is read, and so on up the chain.
// CHECK: dist.buffer "a" computed {extents = [#dist.extent<0, 1, 0, 0>]}
// CHECK: dist.buffer "b" computed {extents = [#dist.extent<1, 0, 2, -2>]}
// CHECK: dist.stage {{.*}}#dist.extent<0, 1, 0, 0>
// CHECK: dist.stage {{.*}}#dist.extent<1, 0, 2, -2>
// CHECK: dist.stage {{.*}}#dist.extent<0, 0, 0, 0>
func.func @chain() {
  %u = dist.buffer "u" state : !b
  %a = dist.buffer "a" computed : !b
  %b = dist.buffer "b" computed : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [0] : !b -> f64
    dist.write %a = %value : !b, f64
  }
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %a [1] : !b -> f64
    dist.write %b = %value : !b, f64
  }
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %b [-1] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}
