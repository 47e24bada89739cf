// Package research holds the actions on runs, jobs and campaigns.
//
// A run's state is never stored: it is folded from the run's chain of events.
// Each step is a durable job, whose outcome is written in one update with its
// evidence, so a step takes effect once however often the daemon dies.
package research
