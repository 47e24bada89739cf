// Package snapshot stores Lean declarations as objects, and finds what holds among them.
//
// [Capture] stores a built module. [Open] gives each name in some stored modules its one
// meaning, on top of the built libraries or of none. [Code.Check] sends declarations
// through the kernels, but for those that have a receipt. What rests on sorry, an axiom or
// a cycle is worked out afresh each time. docs/formats.md gives the rules.
//
// It serves the mcl command. Unlike the packages above it, its names may change.
package snapshot
