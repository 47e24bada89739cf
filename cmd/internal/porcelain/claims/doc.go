// Package claims holds the actions for recording sources, concepts, claims and their statements.
package claims
