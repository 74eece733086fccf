// RUN: fusion-opt %s --convert-ifs | FileCheck %s

!line = !field.array<f64, x>
field.axis @x periodic
field.state @u field : !line order ["x"]
field.state @v field : !line order ["x"]
field.state @s field : f64

// CHECK-LABEL: @chain
// CHECK-NEXT:  field.store @u = %arg0 : f64 where %arg1
// CHECK-NEXT:  %[[NOT:.*]] = field.map logical_not %arg1
// CHECK-NEXT:  %[[BOTH:.*]] = field.map logical_and %arg2, %[[NOT]]
// CHECK-NEXT:  field.store @v = %arg0 : f64 where %[[BOTH]]
// CHECK-NEXT:  return
func.func @chain(%e: f64, %c: i1, %d: i1) {
  scf.if %c {
    field.store @u = %e : f64
  } else {
    scf.if %d {
      field.store @v = %e : f64
    }
  }
  return
}

// CHECK-LABEL:   @not_pointwise
// CHECK-COUNT-3: scf.if
func.func @not_pointwise(%u: !line, %e: f64, %c: i1) {
  scf.if %c {
    field.store @s = %e : f64
  }
  scf.if %c {
    %moved = field.shift %u "x" 2 : !line -> !line
    field.store @u = %moved : !line
  }
  scf.if %c {
    field.store @u = %e : f64
  } else {
    field.print %e : f64
  }
  return
}
