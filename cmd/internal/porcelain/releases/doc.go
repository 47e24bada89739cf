// Package releases holds the actions for building and checking releases.
package releases
