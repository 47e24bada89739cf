// Package hunts holds the actions that look for what settles a claim cheaply:
// searches, witnesses, certificates and answers, and the repair of a false claim.
// Each only writes a Lean proof. Package judging has it checked like any other.
package hunts
