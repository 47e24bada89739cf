// Package claims records claims, their statements, sources and concepts, and tells where they stand.
package claims
