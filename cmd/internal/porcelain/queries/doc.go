// Package queries holds the actions for search, graphs and context.
package queries
