// Package released holds redraft to its two promises: a program that follows a released
// manual keeps working, and what users stored with a release opens whole in later ones.
//
// Each folder of testdata is named for a release's commit, and is never edited. Its
// snippets.txt has the Go snippets of that release's manual, and its specs use the keys
// that the manual shows. That release's code wrote the rest, in front of scripted models.
// The command's flags and the batch folders are tested in cmd/redraft/released_test.go.
//
// A test here changes only together with an upgrade step in CHANGELOG.md.
package released
