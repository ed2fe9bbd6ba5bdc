package grpcproblem_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/redraft-go/redraft/adapters/grpcproblem"
	"github.com/redraft-go/redraft/middleware"
)

// orderTool fails as a generated gRPC client does.
type orderTool struct{}

func (orderTool) Name() string        { return "order" }
func (orderTool) Description() string { return "Places an order." }

func (orderTool) Call(context.Context, string) (string, error) {
	st, err := status.New(codes.InvalidArgument, "bad order").WithDetails(&errdetails.BadRequest{
		FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: "lines[0].qty", Description: "must be positive"}},
	})
	if err != nil {
		return "", err
	}
	return "", fmt.Errorf("placing the order: %w", st.Err())
}

func ExampleClassify() {
	tool := middleware.Tool(orderTool{}, middleware.WithClassifier(grpcproblem.Classify))

	_, p, err := middleware.CallTool(context.Background(), tool, `{"lines":[{"qty":0}]}`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Category)
	fmt.Println(p)
	// Output:
	// invalid_input
	// Invalid input: placing the order: bad order; /lines/0/qty must be positive
}
