// Package projects holds a store against the built Lake project around it.
package projects
