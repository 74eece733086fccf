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
