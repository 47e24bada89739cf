// Package govern holds the commands that say who decided and contributed what,
// and whether anything has drifted since. None of them changes a status.
package govern
