package validators

// Evidence is the place in the source that gave a grounded value or a quotation.
//
// Source counts the texts of retry.WithSource, or else those of the request that are source, in
// order. Where a value stands several times, its evidence is the place after the field's name, or
// beside its list item's other values.
type Evidence struct {
	// Path is a JSON Pointer into the output. It is empty for a quotation in prose.
	Path string `json:"path"`
	// Text is the source's own spelling.
	Text string `json:"text"`
	// Source says which text of the source it is, from 0. It counts the texts of retry.WithSource,
	// or else those of the request that are source, in order. Grounded and Quotes have one text, their own.
	Source int `json:"source"`
	// Start and End are Text's bytes in that text, as the caller gave it.
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Doubt is a reason to think that a value which passed is wrong or missing.
//
// The rules that raise doubts read names by their capitals, and loose dates such as "next Friday"
// only in English. In a text with many names and numbers, only one that follows a field's name
// counts as unused.
//
// A mended answer with another doubt is rejected, so a mend asks for the doubted fields too. It
// does not ask for an unsupported one, which the model would only leave out. If that field is
// required, as a label is, the whole value is asked for.
//
// Saved reports hold doubts whole. The log, spans and the digest give only the path and the kind.
type Doubt struct {
	// Path is a JSON Pointer to the field, which the output may lack.
	Path string `json:"path"`
	// Kind is stable and holds no text of the model or the source, as in "unsupported".
	// The manual's page on evidence and doubts lists the kinds.
	Kind string `json:"kind"`
	// Detail is a sentence for a person. It may quote the output and the source.
	Detail string `json:"detail"`
}
