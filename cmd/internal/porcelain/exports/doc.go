// Package exports holds the actions for turning a release into other formats.
package exports
