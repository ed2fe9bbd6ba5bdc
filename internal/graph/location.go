package graph

// A Location is where a schema or a keyword was written.
type Location struct {
	// Document is empty for the one that was compiled, and else the path or URL of one that it refers to.
	Document string
	Pointer  string
}

func (l Location) String() string { return l.Document + "#" + l.Pointer }

// Location says where the node was written. It is zero for one that was composed.
func (n *Node) Location() Location { return n.where }

// A Fault is the error for a broken document.
type Fault struct {
	Location Location
	Err      error
}

func (f *Fault) Error() string { return f.Location.String() + ": " + f.Err.Error() }

func (f *Fault) Unwrap() error { return f.Err }
