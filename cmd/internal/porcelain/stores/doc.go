// Package stores holds the actions for making and maintaining a store.
package stores
