// Package checks holds the actions for checking proofs.
package checks
