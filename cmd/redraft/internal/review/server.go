// Package review serves the page on which a person accepts and corrects a batch's answers.
//
// The page is the plain files in the folder page, and it asks for all else as JSON. Memory
// holds one short row for each answer. The rest is read from the batch's folder when it is shown.
package review

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
)

//go:embed page
var page embed.FS

// policy lets the page load its own files and nothing else, and forbids every way to turn text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func (s *Server) routes() *http.ServeMux {
	files, _ := fs.Sub(page, "page") // The name is valid.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/batch", endpoint(s.describe))
	mux.Handle("GET /api/answers", endpoint(s.listRows))
	mux.Handle("GET /api/answers/{number}", endpoint(s.showAnswer))
	mux.Handle("POST /api/answers/{number}/check", endpoint(s.checkValue))
	mux.Handle("PUT /api/answers/{number}/decision", endpoint(s.decide))
	mux.Handle("DELETE /api/answers/{number}/decision", endpoint(s.undo))
	return mux
}

// ServeHTTP answers only the page itself, and programs on this machine.
func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	const mostBodyBytes = 64 << 20
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if !IsLoopback((&url.URL{Host: req.Host}).Hostname()) || isFromAnotherSite(req) {
		http.Error(w, "Type the address that redraft review printed. It takes no request from another site or under another name.", http.StatusForbidden)
		return
	}
	http.MaxBytesHandler(s.mux, mostBodyBytes).ServeHTTP(w, req)
}

// IsLoopback reports whether a host is localhost or a loopback address. It looks no
// name up, since a site can make its own name lead to this machine.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // The zero address is not loopback.
	return host == "localhost" || address.IsLoopback()
}

// isFromAnotherSite is stricter than http.CrossOriginProtection, which lets every GET through.
func isFromAnotherSite(req *http.Request) bool {
	isOwnOrigin := slices.Contains([]string{"", "http://" + req.Host}, req.Header.Get("Origin"))
	isOwnSite := slices.Contains([]string{"", "none", "same-origin"}, req.Header.Get("Sec-Fetch-Site"))
	return !isOwnOrigin || !isOwnSite
}

// A refusal is an error of the request, and not of the server. Its text is a sentence for the page.
type refusal string

func (r refusal) Error() string { return string(r) }

// endpoint answers with a function's result as JSON, or with its error as text.
func endpoint[T any](respond func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		result, err := respond(req)
		if err != nil {
			status := http.StatusInternalServerError
			if errors.As(err, new(refusal)) {
				status = http.StatusBadRequest
			}
			http.Error(w, err.Error(), status)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // It fails only if the page has gone.
	}
}
