// Package once tests that a side effect happens once, and only as it was asked for and approved.
package once
