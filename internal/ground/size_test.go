// The race detector makes sync.Pool drop its items, so that regexp allocates for each match.
//go:build !race

package ground_test

import "testing"

func TestTheIndexIsSmall(t *testing.T) {
	for _, d := range documents {
		if size := d.bytesPerByte(t, 5000); size > 8 {
			t.Errorf("%s: %.1f bytes for each byte of the source", d.name, size)
		}
	}
}
