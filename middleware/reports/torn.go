package reports

import (
	"bytes"
	"io"
	"os"
)

// lineStart opens every line that a Writer saves. Its quotes would be escaped inside a string.
const lineStart = `{"redraft_report":`

// endsInsideLine reports whether w is a file whose last line has no end, as a killed writer leaves it.
func endsInsideLine(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	// A file that was opened to append can seldom be read through the same handle.
	again, err := os.Open(file.Name())
	if err != nil {
		return false // Read still finds a report that starts inside a line
	}
	defer again.Close()
	var last [1]byte
	_, err = again.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// cutReport splits a line before the next report that starts inside it. The line is not empty.
func cutReport(line []byte) (first, rest []byte) {
	at := bytes.Index(line[1:], []byte(lineStart))
	if at < 0 {
		return line, nil
	}
	return line[:at+1], line[at+1:]
}
