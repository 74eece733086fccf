// RUN: fusion-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: f64) {
  // expected-error @+1 {{must widen one operand}}
  %0 = field.map convert %a : f64 -> i64
  return
}

// -----

func.func @f(%a: f64, %n: i64) {
  // expected-error @+1 {{has operand or result elements that do not fit its kind}}
  %0 = field.map add %a, %n : f64, i64 -> f64
  return
}

// -----

func.func @f(%a: !field.array<f64, x>, %b: !field.array<f64, x half>) {
  // expected-error @+1 {{mixes whole and half points}}
  %0 = field.map add %a, %b : !field.array<f64, x>, !field.array<f64, x half> -> !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{must have the axes of its operands}}
  %0 = field.map sin %a : !field.array<f64, x> -> f64
  return
}

// -----

func.func @f(%l: !field.list, %a: f64) {
  // expected-error @+1 {{takes an i64 index}}
  %0 = field.list_item %l[%a] : f64 -> f64
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must have one axis, and the element type of its kind}}
  %0 = field.profile index : !field.array<f64, x>
  return
}

// -----

func.func @f(%n: i64) {
  // expected-error @+1 {{must give bools along one axis}}
  %0 = field.interior %n, %n : !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{may only add axes and fix locations}}
  %0 = field.broadcast %a : !field.array<f64, x> -> !field.array<f64, x half>
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"] rules [#field.rule<"x", value, value>]
func.func @f(%u: !field.array<f64, x>, %g: f64) {
  // expected-error @+1 {{must extend a load of its state}}
  %0 = field.boundary @u %u(%g, %g : f64, f64) : !field.array<f64, x>
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"] rules [#field.rule<"x", value, value>]
func.func @f(%g: f64) {
  %u = field.load @u : !field.array<f64, x>
  // expected-error @+1 {{needs two values for each rule}}
  %0 = field.boundary @u %u(%g : f64) : !field.array<f64, x>
  return
}

// -----

field.state @u field : !field.array<f64, x> order ["x"] rules [#field.rule<"x", value, value>]
func.func @f(%g: i64) {
  %u = field.load @u : !field.array<f64, x>
  // expected-error @+1 {{has a value that does not fit the state}}
  %0 = field.boundary @u %u(%g, %g : i64, i64) : !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{must be along an axis of its input}}
  %0 = field.shift %a "y" 2 : !field.array<f64, x> -> !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{must give '!field.array<f64, x half>'}}
  %0 = field.shift %a "x" 1 : !field.array<f64, x> -> !field.array<f64, x>
  return
}

// -----

func.func @f(%a: !field.array<f64, x>, %i: i64) {
  // expected-error @+1 {{needs one index for each picked axis}}
  %0 = field.pick %a ["y"](%i : i64) : !field.array<f64, x> -> f64
  return
}

// -----

func.func @f(%a: !field.array<f64, x>, %i: f64) {
  // expected-error @+1 {{takes i64 indices}}
  %0 = field.pick %a ["x"](%i : f64) : !field.array<f64, x> -> f64
  return
}

// -----

func.func @f(%a: !field.array<f64, x>) {
  // expected-error @+1 {{must be over axes of its input}}
  %0 = field.reduce sum %a ["y"] : !field.array<f64, x> -> f64
  return
}

// -----

func.func @f(%a: !field.array<i1, x>) {
  // expected-error @+1 {{cannot combine such elements}}
  %0 = field.reduce sum %a ["x"] : !field.array<i1, x> -> i1
  return
}

// -----

func.func @f(%a: !field.array<i1, x>) {
  // expected-error @+1 {{must add numbers along an axis of its input}}
  %0 = field.cumsum %a "x" : !field.array<i1, x>
  return
}
