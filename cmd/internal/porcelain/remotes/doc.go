// Package remotes holds the actions for syncing with other stores.
package remotes
