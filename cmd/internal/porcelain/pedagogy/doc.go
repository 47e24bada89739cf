// Package pedagogy holds the actions for lessons and routes through them.
package pedagogy
