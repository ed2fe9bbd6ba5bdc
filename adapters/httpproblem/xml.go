package httpproblem

import (
	"encoding/xml"
	"io"
	"strings"

	"github.com/redraft-go/redraft/internal/errorbody"
)

// readXML gives the name and the content of the root element, as far as it
// stands before a cut or a fault.
func readXML(text string) (name string, content any) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if err != nil {
			return "", nil
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local, readElement(decoder, start, 0)
		}
	}
}

func readElement(decoder *xml.Decoder, start xml.StartElement, depth int) any {
	children := map[string][]any{}
	var text strings.Builder
	for open := true; open; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			if depth == errorbody.MaxDepth {
				open = decoder.Skip() == nil
				break
			}
			children[token.Name.Local] = append(children[token.Name.Local], readElement(decoder, token, depth+1))
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			open = false
		}
		if err != nil {
			return elementValue(start, children, errorbody.WithoutCutWord(text.String()))
		}
	}
	return elementValue(start, children, text.String())
}

func elementValue(start xml.StartElement, children map[string][]any, text string) any {
	if items, ok := children["i"]; ok && len(children) == 1 && strings.TrimSpace(text) == "" { // RFC 9457's arrays
		return items
	}
	members := object{}
	for _, attr := range start.Attr {
		if attr.Name.Space == "" && attr.Name.Local != "xmlns" && attr.Name.Local != "lang" {
			members[attr.Name.Local] = scalar(attr.Value)
		}
	}
	for name, values := range children {
		members[name] = values
		if len(values) == 1 {
			members[name] = values[0]
		}
	}
	if len(members) == 0 {
		return scalar(text)
	}
	if strings.TrimSpace(text) != "" {
		members["message"] = text
	}
	return members
}
