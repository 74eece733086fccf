// RUN: fusion-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{elements must be i1, i64, f64 or complex<f64>}}
func.func private @f(!field.array<f32, x>)

// -----

// expected-error @+1 {{an array has 1 to 12 axes}}
func.func private @f(!field.array<f64>)

// -----

// expected-error @+1 {{axes must be distinct and sorted by name}}
func.func private @f(!field.array<f64, y, x>)

// -----

// expected-error @+1 {{has a partner if and only if}}
field.axis @k modes

// -----

// expected-error @+1 {{must order exactly its own axes}}
field.state @u field : !field.array<f64, x> order ["y"]

// -----

// expected-error @+1 {{must lie at whole or half points}}
field.state @u field : !field.array<f64, x either> order ["x"]

// -----

// expected-error @+1 {{has a rule along an axis that it lacks}}
field.state @u field : f64 rules [#field.rule<"x", value, value>]

// -----

// expected-error @+1 {{needs one list of axes for each item}}
field.output @o "o" ["u"] []

// -----

func.func @f(%a: f64) {
  // expected-error @+1 {{takes (a, b, n), (n) or nothing}}
  field.define_axis "x"(%a : f64)
  return
}
