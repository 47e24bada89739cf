// Package projects holds the actions for Lake projects and their declarations.
package projects
