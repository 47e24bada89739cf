// Package kernel checks Lean 4 declarations, with no Lean at hand.
//
// It believes nothing in its input, and runs no compiled code. If a [Report] says
// accepted, every declaration is well typed in Lean's logic, given the axioms that
// the report lists. Whether those axioms are acceptable is for the caller to say.
// A check that meets one of its [Limits] is undecided.
//
// docs/kernel.md describes the rules, and how they are tested.
package kernel
