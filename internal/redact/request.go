package redact

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// Sent lists the credentials in a request, whatever their format.
func Sent(req *http.Request) []string {
	if req == nil {
		return nil
	}
	var secrets []string
	for name, values := range req.Header {
		isKey := strings.HasSuffix(name, "-Key") && Parameter(name)
		if name != "Cookie" && (Field(name) || isKey) { // cookies are taken one by one, below
			for _, value := range values {
				secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
			}
		}
	}
	for _, cookie := range req.Cookies() {
		if len(cookie.Value) >= 12 { // shorter ones are settings
			secrets = append(secrets, cookie.Value)
		}
	}
	if user, password, ok := req.BasicAuth(); ok {
		secrets = append(secrets, cmp.Or(password, user))
	}
	if req.URL == nil {
		return secrets
	}
	password, _ := req.URL.User.Password()
	secrets = append(secrets, cmp.Or(password, req.URL.User.Username()))
	for name, values := range req.URL.Query() {
		for _, value := range values {
			if Field(name) || Parameter(name) && len(value) >= 16 {
				secrets = append(secrets, value, url.QueryEscape(value))
			}
		}
	}
	return secrets
}
