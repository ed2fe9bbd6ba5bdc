// Package services tests problems against a real gRPC server and a real
// PostgreSQL. It is a module of its own, so that pgx and gRPC's transport are
// not among what redraft's users download.
package services
