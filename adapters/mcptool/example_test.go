package mcptool_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft-go/redraft/adapters/mcptool"
	"github.com/redraft-go/redraft/middleware"
	"github.com/redraft-go/redraft/middleware/problem"
)

type query struct {
	Text string `json:"text"`
}

func Example() {
	ctx := context.Background()

	// docs:begin server
	server := mcp.NewServer(&mcp.Implementation{Name: "tickets"}, nil)
	server.AddReceivingMiddleware(mcptool.Middleware(mcptool.Idempotent("search")))
	mcp.AddTool(server, &mcp.Tool{Name: "search", Description: "Searches tickets."},
		func(context.Context, *mcp.CallToolRequest, query) (*mcp.CallToolResult, any, error) {
			return nil, nil, problem.New(problem.InvalidInput, "Query too broad.", "Add a status filter, such as status:open.")
		})
	// docs:end

	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	// docs:begin client
	toolset, err := mcptool.Tools(ctx, session, mcptool.Trusted())
	if err != nil {
		log.Fatal(err)
	}
	toolset = middleware.Tools(toolset, middleware.WithTimeout(30*time.Second))
	// docs:end

	fmt.Println(toolset[0].Call(ctx, `{"text":"printer"}`))
	// Output:
	// {"is_error":true,"type":"about:blank","title":"Invalid input","detail":"Query too broad.","hint":"Add a status filter, such as status:open.","error_category":"invalid_input","retryable":false,"owner_action_required":false} <nil>
}
