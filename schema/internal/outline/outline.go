// Package outline states a JSON Schema in a prompt.
package outline

// Instruction asks for a reply that fits the document, which is compact JSON.
func Instruction(document []byte) string {
	return "Reply with only a JSON value that fits this JSON Schema:\n" + string(document)
}
