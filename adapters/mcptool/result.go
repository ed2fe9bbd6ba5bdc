package mcptool

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/internal/jsontree"
)

// resultText is all of a result that is for the model and that text can carry,
// and names the rest.
func resultText(result *mcp.CallToolResult) string {
	parts := contentParts(result)
	structured := structuredJSON(result)
	if structured != "" && !repeats(parts, structured) {
		parts = append(parts, structured)
	}
	if len(parts) == 0 && len(result.Content) > 0 {
		return "[content for the user only, not shown]"
	}
	return strings.Join(parts, "\n")
}

// contentParts has a text for each block that is not meant for the user alone.
func contentParts(result *mcp.CallToolResult) []string {
	var parts []string
	for _, content := range result.Content {
		text, annotations := describe(content)
		forAnyone := annotations == nil || len(annotations.Audience) == 0
		if forAnyone || slices.Contains(annotations.Audience, "assistant") {
			parts = append(parts, text)
		}
	}
	return parts
}

func describe(content mcp.Content) (string, *mcp.Annotations) {
	switch content := content.(type) {
	case *mcp.TextContent:
		return content.Text, content.Annotations
	case *mcp.ImageContent:
		return notShown("image", content.MIMEType, content.Data), content.Annotations
	case *mcp.AudioContent:
		return notShown("audio", content.MIMEType, content.Data), content.Annotations
	case *mcp.ResourceLink:
		return fmt.Sprintf("[link %q to %q]", content.Name, content.URI), content.Annotations
	case *mcp.EmbeddedResource:
		resource := content.Resource
		if resource == nil {
			return "", content.Annotations
		}
		if len(resource.Blob) > 0 {
			return notShown("resource", resource.URI, resource.Blob), content.Annotations
		}
		return resource.Text, content.Annotations
	}
	return "[content of another kind, not shown]", nil
}

func notShown(kind, name string, data []byte) string {
	return fmt.Sprintf("[%s %q, %d bytes, not shown]", kind, name, len(data))
}

// structuredJSON is "" for a result without structured content.
func structuredJSON(result *mcp.CallToolResult) string {
	data, err := jsontree.Marshal(result.StructuredContent)
	if err != nil || string(data) == "null" {
		return ""
	}
	return string(data)
}

// repeats reports whether the text blocks already hold the structured content,
// as the specification asks of servers. Many send only a summary.
func repeats(parts []string, structured string) bool {
	spellings := []string{structured}
	// The Python SDK wraps a value that is no object, and sends it bare as text.
	var wrapper map[string]json.RawMessage
	if json.Unmarshal([]byte(structured), &wrapper) == nil && len(wrapper) == 1 && wrapper["result"] != nil {
		var text string
		if json.Unmarshal(wrapper["result"], &text) == nil && slices.Contains(parts, text) {
			return true
		}
		spellings = append(spellings, string(wrapper["result"]))
	}
	// It also sends a list as one block for each item.
	texts := append(slices.Clone(parts), "["+strings.Join(parts, ",")+"]")
	for _, spelling := range spellings {
		want := jsontree.Whole(spelling, jsontree.Strict)
		for _, text := range texts {
			got := jsontree.Whole(text, jsontree.Strict)
			if len(parts) > 0 && want.Err == nil && got.Err == nil && jsontree.Equal(got.Value, want.Value) {
				return true
			}
		}
	}
	return false
}
