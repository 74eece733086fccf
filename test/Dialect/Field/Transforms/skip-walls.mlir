// RUN: fusion-opt %s --skip-walls | FileCheck %s

!mask = !field.array<i1, x>
field.axis @x nodes
field.axis @y cells
field.state @low field : !field.array<f64, x> order ["x"]
    rules [#field.rule<"x", dirichlet, neumann>]
field.state @faces field : !field.array<f64, y half> order ["y"]
    rules [#field.rule<"y", dirichlet, dirichlet>]
field.state @between field : !field.array<f64, x half, y> order ["x", "y"]
    rules [#field.rule<"x", dirichlet, dirichlet>, #field.rule<"y", dirichlet, dirichlet>]
field.state @open field : !field.array<f64, x> order ["x"] rules [#field.rule<"x", neumann, value>]

// CHECK-LABEL: @one_wall_of_nodes
// CHECK:       %[[INSIDE:.*]] = field.interior %c1_i64, %c0_i64 : !field.array<i1, x>
// CHECK:       %[[WHERE:.*]] = field.map logical_and %arg1, %[[INSIDE]]
// CHECK:       field.store @low = %arg0 : f64 where %[[WHERE]]
func.func @one_wall_of_nodes(%e: f64, %c: !mask) {
  field.store @low = %e : f64 where %c : !mask
  return
}

// CHECK-LABEL: @faces_of_cells
// CHECK:       %[[INSIDE:.*]] = field.interior %c1_i64, %c1_i64_0 : !field.array<i1, y half>
// CHECK:       field.store @faces = %arg0 : f64 where %[[INSIDE]]
func.func @faces_of_cells(%e: f64) {
  field.store @faces = %e : f64
  return
}

// CHECK-LABEL: @no_point_on_a_dirichlet_wall
// CHECK-NEXT:  field.store @between = %arg0 : f64{{$}}
// CHECK-NEXT:  field.store @open = %arg0 : f64{{$}}
func.func @no_point_on_a_dirichlet_wall(%e: f64) {
  field.store @between = %e : f64
  field.store @open = %e : f64
  return
}
