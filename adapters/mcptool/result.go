package mcptool

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// resultText is all of a result that text can carry, and names the rest.
func resultText(result *mcp.CallToolResult) string {
	var parts []string
	hasText := false
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts, hasText = append(parts, content.Text), hasText || content.Text != ""
		case *mcp.ImageContent:
			parts = append(parts, notShown("image", content.MIMEType, content.Data))
		case *mcp.AudioContent:
			parts = append(parts, notShown("audio", content.MIMEType, content.Data))
		case *mcp.ResourceLink:
			parts = append(parts, fmt.Sprintf("[link %q to %q]", content.Name, content.URI))
		case *mcp.EmbeddedResource:
			if resource := content.Resource; resource != nil && len(resource.Blob) > 0 {
				parts = append(parts, notShown("resource", resource.URI, resource.Blob))
			} else if resource != nil {
				parts = append(parts, resource.Text)
			}
		default:
			parts = append(parts, "[content of another kind, not shown]")
		}
	}
	// The specification asks servers to repeat structured content as text.
	if !hasText && result.StructuredContent != nil {
		if structured, err := json.Marshal(result.StructuredContent); err == nil {
			parts = append(parts, string(structured))
		}
	}
	return strings.Join(parts, "\n")
}

func notShown(kind, name string, data []byte) string {
	return fmt.Sprintf("[%s %q, %d bytes, not shown]", kind, name, len(data))
}
