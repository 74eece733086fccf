// RUN: fusion-opt %s --merge-equations | FileCheck %s

!mask = !field.array<i1, x>
field.axis @x nodes
field.state @u field : !field.array<f64, x> order ["x"]
field.state @v field : !field.array<f64, x> order ["x"]

// CHECK-LABEL: @later_rows_replace_earlier
// CHECK:       %[[D:.*]] = field.map select %arg3, %true
// CHECK:       %[[ROW:.*]] = field.map select %[[D]], %arg1, %arg0
// CHECK:       %[[C:.*]] = field.map select %arg2, %true
// CHECK:       %[[ANY:.*]] = field.map logical_or %[[C]], %[[D]]
// CHECK-NEXT:  field.equation @u = %[[ROW]] : {{.*}} where %[[ANY]]
// CHECK-NEXT:  field.equation @v = %arg0 : f64{{$}}
// CHECK-NEXT:  }
func.func @later_rows_replace_earlier(%a: f64, %b: f64, %c: !mask, %d: !mask) {
  field.solve direct {
    field.equation @u = %a : f64 where %c : !mask
    field.equation @v = %a : f64
    field.equation @u = %b : f64 where %d : !mask
  }
  return
}

// CHECK-LABEL: @a_row_everywhere_replaces_all
// CHECK:       field.solve
// CHECK-NEXT:  field.equation @u = %arg1 : f64{{$}}
// CHECK-NEXT:  }
func.func @a_row_everywhere_replaces_all(%a: f64, %b: f64, %c: !mask) {
  field.solve direct {
    field.equation @u = %a : f64 where %c : !mask
    field.equation @u = %b : f64
  }
  return
}
