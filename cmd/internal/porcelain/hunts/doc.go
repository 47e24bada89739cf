// Package hunts holds the actions for looking for counterexamples and certificates.
package hunts
