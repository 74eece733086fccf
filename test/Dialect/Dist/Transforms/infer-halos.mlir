// RUN: fusion-opt %s --infer-halos | FileCheck %s

!b = !dist.buffer<f64, x>
#own = #dist.extent<0, 0, 0, 0>
field.axis @x periodic {dist.layout = 0}
field.decompose "line" ["x"]

// Only the side that is read, and only once.
// CHECK-LABEL: @as_wide_and_as_often_as_needed
// CHECK:       dist.sweep
// CHECK-NEXT:  dist.halo %0 [0] [2]
// CHECK-NOT:   dist.halo
func.func @as_wide_and_as_often_as_needed() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [2] : !b -> f64
      dist.write %v = %value : !b, f64
    }
  }
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [1] : !b -> f64
      dist.write %v = %value : !b, f64
    }
  }
  return
}

// CHECK-LABEL: @after_its_writer
// CHECK:       dist.write %1
// CHECK:       dist.halo %1 [1] [0]
// CHECK-NEXT:  dist.stage
func.func @after_its_writer() {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  dist.sweep {
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %u [0] : !b -> f64
      dist.write %v = %value : !b, f64
    }
    dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
      %value = dist.read %v [-1] : !b -> f64
      dist.write %u = %value : !b, f64
    }
  }
  return
}

// CHECK-LABEL: @never_spoilt_in_the_loop
// CHECK:       dist.halo %0 [0] [1]
// CHECK-NEXT:  field.loop
// CHECK-NOT:   dist.halo
func.func @never_spoilt_in_the_loop(%more: i1) {
  %u = dist.buffer "u" state : !b
  %v = dist.buffer "v" state : !b
  field.loop {
    field.break_unless %more
    dist.sweep {
      dist.stage ["x"] attributes {half = array<i1: false>, extents = [#own]} {
        %value = dist.read %u [1] : !b -> f64
        dist.write %v = %value : !b, f64
      }
    }
  }
  return
}
