package gateway

import (
	"sync"

	"github.com/redraft-go/redraft/internal/chat"
	"github.com/redraft-go/redraft/schema"
)

// A schemaCache spares compiling a declared schema for each request. It is safe for concurrent use.
type schemaCache struct {
	mu       sync.Mutex
	compiled map[string]*schema.Schema
	bytes    int
}

// The cache starts afresh past either limit, which few apps reach.
const (
	mostCachedSchemas = 256
	mostCachedBytes   = 1 << 20
)

func (c *schemaCache) compile(document []byte) (*schema.Schema, error) {
	c.mu.Lock()
	known := c.compiled[string(document)]
	c.mu.Unlock()
	if known != nil {
		return known, nil
	}
	compiled, err := schema.Compile(document)
	if err != nil {
		compiled, err = schema.Compile(chat.LoosenSchema(document))
	}
	if err != nil || len(document) > mostCachedBytes {
		return compiled, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.compiled == nil || len(c.compiled) == mostCachedSchemas || c.bytes+len(document) > mostCachedBytes {
		c.compiled, c.bytes = map[string]*schema.Schema{}, 0
	}
	if c.compiled[string(document)] == nil {
		c.compiled[string(document)] = compiled
		c.bytes += len(document)
	}
	return compiled, nil
}
