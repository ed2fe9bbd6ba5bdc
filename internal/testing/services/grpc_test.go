package services_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/redraft-go/redraft/adapters/grpcproblem"
	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/middleware/problem"
)

// verdict is what a problem tells the model to do.
type verdict struct {
	category                     problem.Category
	retryable, owner, mayHaveRun bool
	wait                         time.Duration
}

// judge checks the problem of a call that is unsafe to repeat, and returns its text.
func judge(t *testing.T, err error, want verdict) string {
	t.Helper()
	if err == nil {
		t.Fatal("the call succeeded")
	}
	p := problem.FromCall(fmt.Errorf("the tool: %w", err), problem.Call{Classifiers: []problem.Classifier{grpcproblem.Classify}})
	t.Log(p.Render())
	expect.Equal(t, "verdict", verdict{p.Category, p.Retryable, p.OwnerActionRequired, p.MayHaveRun, p.RetryAfter}, want)
	expect.Equal(t, "nothing ran", p.NothingRan, false)
	return p.Render()
}

type healthServer struct {
	health.UnimplementedHealthServer
	handle func(context.Context) error
}

func (s healthServer) Check(ctx context.Context, _ *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	return &health.HealthCheckResponse{Status: health.HealthCheckResponse_SERVING}, s.handle(ctx)
}

func serve(t *testing.T, handle func(context.Context) error) (server *grpc.Server, address string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	server = grpc.NewServer()
	health.RegisterHealthServer(server, healthServer{handle: handle})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return server, listener.Addr().String()
}

func call(ctx context.Context, address string, opts ...grpc.DialOption) error {
	plain := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()}
	conn, err := grpc.NewClient(address, append(plain, opts...)...)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = health.NewHealthClient(conn).Check(ctx, &health.HealthCheckRequest{})
	return err
}

func TestGRPCCodes(t *testing.T) {
	unknownOutcome := verdict{category: problem.Internal, mayHaveRun: true}
	for code, want := range map[codes.Code]verdict{
		codes.Canceled:           unknownOutcome,
		codes.Unknown:            unknownOutcome,
		codes.InvalidArgument:    {category: problem.InvalidInput},
		codes.DeadlineExceeded:   {category: problem.Timeout, retryable: true, mayHaveRun: true},
		codes.NotFound:           {category: problem.NotFound},
		codes.AlreadyExists:      {category: problem.Conflict},
		codes.PermissionDenied:   {category: problem.Permission, owner: true},
		codes.ResourceExhausted:  {category: problem.RateLimit, retryable: true},
		codes.FailedPrecondition: {category: problem.Conflict},
		codes.Aborted:            {category: problem.Conflict, retryable: true},
		codes.OutOfRange:         {category: problem.InvalidInput},
		codes.Unimplemented:      unknownOutcome,
		codes.Internal:           unknownOutcome,
		codes.Unavailable:        {category: problem.Unavailable, retryable: true, mayHaveRun: true},
		codes.DataLoss:           unknownOutcome,
		codes.Unauthenticated:    {category: problem.Auth, owner: true},
		99:                       unknownOutcome,
	} {
		t.Run(code.String(), func(t *testing.T) {
			_, address := serve(t, func(context.Context) error { return status.Error(code, "ledger 7, password=FAKE-01") })
			text := judge(t, call(t.Context(), address), want)
			expect.Contains(t, text, "the tool: ledger 7")
			expect.Lacks(t, text, "FAKE", "rpc error", `"status"`)
		})
	}
}

func TestGRPCDetails(t *testing.T) {
	type details = []protoadapt.MessageV1
	wait := &errdetails.RetryInfo{RetryDelay: durationpb.New(1500 * time.Millisecond)}
	quota := func(id string) *errdetails.QuotaFailure {
		return &errdetails.QuotaFailure{Violations: []*errdetails.QuotaFailure_Violation{{Subject: "project:7", QuotaId: id}}}
	}
	for name, c := range map[string]struct {
		code    codes.Code
		details details
		want    verdict
		says    string
	}{
		"wait":          {codes.ResourceExhausted, details{wait}, verdict{category: problem.RateLimit, retryable: true, wait: 1500 * time.Millisecond}, "2 seconds"},
		"internal wait": {codes.Internal, details{wait}, verdict{category: problem.Internal, retryable: true, mayHaveRun: true, wait: 1500 * time.Millisecond}, "Check whether"},
		"daily quota":   {codes.ResourceExhausted, details{quota("ReadsPerDay"), wait}, verdict{category: problem.Quota, owner: true}, "ReadsPerDay"},
		"short quota":   {codes.ResourceExhausted, details{quota("ReadsPerMinute")}, verdict{category: problem.RateLimit, retryable: true}, "project:7"},
		"fixed quota":   {codes.ResourceExhausted, details{quota("Disks")}, verdict{category: problem.Quota, owner: true}, "Disks"},
		"reason":        {codes.InvalidArgument, details{&errdetails.ErrorInfo{Reason: "API_KEY_INVALID"}}, verdict{category: problem.Auth, owner: true}, "API_KEY_INVALID"},
		"resource":      {codes.NotFound, details{&errdetails.ResourceInfo{ResourceType: "shelf", ResourceName: "shelves/9"}}, verdict{category: problem.NotFound}, "shelves/9"},
		"fields": {codes.InvalidArgument, details{&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{
			{Field: `lines[2].labels["a.b"]`, Description: "is too long"},
		}}}, verdict{category: problem.InvalidInput}, `{"pointer":"/lines/2/labels/a.b","detail":"is too long"}`},
		"precondition": {codes.FailedPrecondition, details{&errdetails.PreconditionFailure{Violations: []*errdetails.PreconditionFailure_Violation{
			{Type: "TOS", Description: "Accept the terms."},
		}}}, verdict{category: problem.Conflict}, "TOS: Accept the terms."},
	} {
		t.Run(name, func(t *testing.T) {
			st, err := status.New(c.code, "no").WithDetails(append(c.details, &errdetails.DebugInfo{Detail: "inner state"})...)
			expect.NoError(t, err)
			_, address := serve(t, func(context.Context) error { return st.Err() })
			text := judge(t, call(t.Context(), address), c.want)
			expect.Contains(t, text, c.says)
			expect.Lacks(t, text, "inner state")
		})
	}
}

func TestGRPCServerStopsMidCall(t *testing.T) {
	began := make(chan struct{})
	server, address := serve(t, func(ctx context.Context) error {
		close(began)
		<-ctx.Done()
		return nil
	})
	go func() {
		<-began
		server.Stop()
	}()
	judge(t, call(t.Context(), address), verdict{category: problem.Unavailable, retryable: true, mayHaveRun: true})
}

func TestGRPCAnswerTooLargeIsNoRateLimit(t *testing.T) {
	_, address := serve(t, func(context.Context) error { return nil })
	err := call(t.Context(), address, grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(1)))
	judge(t, err, verdict{category: problem.Internal, mayHaveRun: true})
}

func TestGRPCRejectedCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	err := call(t.Context(), strings.TrimPrefix(server.URL, "https://"), grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{})))
	judge(t, err, verdict{category: problem.Unavailable, owner: true, mayHaveRun: true})
}
