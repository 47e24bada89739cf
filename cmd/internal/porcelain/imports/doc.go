// Package imports holds the actions for bringing in outside records.
package imports
