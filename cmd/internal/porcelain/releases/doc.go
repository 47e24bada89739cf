// Package releases holds the commands that write and describe releases, and pack plumbing.
package releases
