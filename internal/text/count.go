package text

import "strconv"

// Count writes a number with its noun, as in "1 attempt" and "2 attempts".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
