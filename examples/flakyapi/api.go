package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
)

// flakyAPI fails as real services do. Order 1001 is found at the second try,
// 1002 meets a gateway's error page, and 1003 a rate limit that echoes a key.
func flakyAPI() http.Handler {
	var tries atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/1001", func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			http.Error(w, "upstream connect error", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `{"order":1001,"status":"shipped"}`)
	})
	mux.HandleFunc("GET /orders/1002", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "120")
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprintf(w, "<!DOCTYPE html><html><head><style>%s</style></head><body><h1>Back soon</h1>"+
			"<p>The order archive is down for maintenance.</p></body></html>", strings.Repeat(".tile{margin:0;color:#333}", 2000))
	})
	mux.HandleFunc("GET /orders/1003", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		http.Error(w, `{"error":{"message":"Too many lookups for api_key=demo-0123456789"}}`, http.StatusTooManyRequests)
	})
	return mux
}
