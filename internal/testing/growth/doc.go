// Package growth tests that cost grows no faster than the input, across the
// public packages. It counts bytes allocated, which a busy machine does not change.
package growth
