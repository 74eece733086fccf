// RUN: fusion-opt %s --split-input-file --assign-layouts | FileCheck %s

// Axes that meet in an array share a layout; the others are replicated.
// CHECK: field.axis @x periodic {dist.layout = 0
// CHECK: field.axis @y nodes {dist.layout = 0
// CHECK: field.axis @s range{{$}}
field.axis @x periodic
field.axis @y nodes
field.axis @s range
field.decompose "strips" ["x"]
field.state @u field : !field.array<f64, x, y> order ["x", "y"]
field.state @charge field : !field.array<f64, s> order ["s"]

// -----

// With none declared, the largest field gives the decomposition.
// CHECK: field.decompose "auto" ["y", "x"]
field.axis @x periodic
field.axis @y nodes
field.state @line field : !field.array<f64, x> order ["x"]
field.state @u field : !field.array<f64, x, y> order ["y", "x"]

// -----

// No declared layout leaves `x` whole, or splits the spectrum, so those are derived.
// CHECK: field.axis @x periodic {dist.choices = array<i64: 0, 1, 2, 3>
// CHECK: field.decompose "strips.2" ["kx"]
// CHECK: field.decompose "strips.3" ["y", "x"]
// CHECK: field.decompose "strips.4" ["y", "kx"]
// CHECK: field.fft {{.*}} {dist.choices = array<i64: 2>, dist.result_choices = array<i64: 3>}
field.axis @x periodic
field.axis @y nodes
field.axis @kx modes of "x"
field.decompose "strips" ["x"]
func.func @derived(%u: !field.array<f64, x, y>) {
  %U = field.fft %u ["x"] to ["kx"] : !field.array<f64, x, y> -> !field.array<complex<f64>, kx, y>
  return
}
