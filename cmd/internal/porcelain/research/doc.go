// Package research holds the actions for runs, jobs and campaigns.
package research
