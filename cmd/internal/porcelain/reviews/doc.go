// Package reviews holds the actions for trust, policy and reviews.
package reviews
