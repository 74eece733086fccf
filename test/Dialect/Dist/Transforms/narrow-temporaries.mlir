// RUN: fusion-opt %s --narrow-temporaries | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// CHECK-LABEL: @read_at_the_same_point
// CHECK-COUNT-2: dist.stage ["x"] within[%arg0, %arg1]
func.func @read_at_the_same_point(%i: i64, %j: i64) {
  %u = dist.buffer "u" state : !b
  %a = dist.buffer "a" computed : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [0] : !b -> f64
    dist.write %a = %value : !b, f64
  }
  dist.stage ["x"] within [%i, %j] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %a [0] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}

// CHECK-LABEL: @read_elsewhere
// CHECK:       dist.stage ["x"] attributes
// CHECK:       dist.stage ["x"] within
func.func @read_elsewhere(%i: i64, %j: i64) {
  %u = dist.buffer "u" state : !b
  %a = dist.buffer "a" computed : !b
  dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %u [0] : !b -> f64
    dist.write %a = %value : !b, f64
  }
  dist.stage ["x"] within [%i, %j] attributes {half = array<i1: false>, extents = [#own]} {
    %value = dist.read %a [1] : !b -> f64
    dist.write %u = %value : !b, f64
  }
  return
}
