package validators

// Evidence is the place in the source that gave a grounded value or a quotation.
type Evidence struct {
	// Path is a JSON Pointer into the output. It is empty for a quotation in prose.
	Path string `json:"path"`
	// Text is the source's own spelling.
	Text string `json:"text"`
	// Source says which text of the source it is, from 0. Grounded and Quotes have one text, their own.
	Source int `json:"source"`
	// Start and End are Text's bytes in that text, as the caller gave it.
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Doubt is a reason to think that a value which passed is wrong or missing.
type Doubt struct {
	// Path is a JSON Pointer to the field, which the output may lack.
	Path string `json:"path"`
	// Kind is stable and holds no text of the model or the source, as in "unsupported".
	// The manual's page on evidence and doubts lists the kinds.
	Kind string `json:"kind"`
	// Detail is a sentence for a person. It may quote the output and the source.
	Detail string `json:"detail"`
}
