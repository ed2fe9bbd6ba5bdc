package wire

// A Target is where a request goes. Either part is empty if it is not known.
type Target struct {
	// Provider is spelt as OpenTelemetry's gen_ai.provider.name is.
	Provider string
	Model    string
}
