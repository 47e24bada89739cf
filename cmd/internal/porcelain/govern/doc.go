// Package govern holds the actions for decisions, locks, gates, provenance and audits.
package govern
