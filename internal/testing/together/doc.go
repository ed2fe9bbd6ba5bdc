// Package together holds the tests that need several adapters, none of which may import another.
package together
