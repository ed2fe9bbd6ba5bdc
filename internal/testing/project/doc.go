// Package project holds the tests of the repository as a whole: the direction of
// imports, and the snippets and links in the docs.
package project
