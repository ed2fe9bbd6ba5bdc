// Package project holds the tests of the repository as a whole: the direction of
// imports, the snippets in the docs, and the list of the exported API.
package project
