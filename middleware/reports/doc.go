// Package reports is for reading what the loop did: [Writer] and [Read] save and
// load reports, a [Digest] adds them up by criterion, and a [LogObserver] logs
// calls as they happen. The writer, the digest and the log are observers, for
// retry.WithObserver.
package reports
