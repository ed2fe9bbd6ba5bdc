// Package need finds what a test needs from outside the repository. Where that
// is missing the test is skipped, unless CI is set: CI must not pass by skipping.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// PublicData returns the path of a folder of the public data sets.
func PublicData(t testing.TB, folder string) string {
	t.Helper()
	root := os.Getenv("REDRAFT_PUBLIC_DATA")
	if root == "" {
		missing(t, "REDRAFT_PUBLIC_DATA is not set")
	}
	path := filepath.Join(root, folder)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("REDRAFT_PUBLIC_DATA: %v", err)
	}
	return path
}

// Program returns the path of the first of a program's names that can be run.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, names[0]+" is not installed")
	return ""
}

// Postgres returns the connection string of a PostgreSQL that tests may write
// to as a superuser. .ci/with-postgres starts one.
func Postgres(t testing.TB) string {
	t.Helper()
	connection := os.Getenv("REDRAFT_POSTGRES")
	if connection == "" {
		missing(t, "REDRAFT_POSTGRES is not set")
	}
	return connection
}

func missing(t testing.TB, complaint string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(complaint + ", and with CI set this test may not be skipped")
	}
	t.Skip(complaint)
}
