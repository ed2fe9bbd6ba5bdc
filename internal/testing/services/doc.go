// Package services tests against a real gRPC server, a real PostgreSQL, a real browser
// and langchaingo's Google client. It is a module of its own, so that pgx, gRPC's
// transport, rod and Google's SDKs are not among what redraft's users download.
//
// This starts a temporary PostgreSQL, names it in REDRAFT_POSTGRES, runs the tests and removes it:
//
//	.ci/with-postgres go -C internal/testing/services test ./...
package services
