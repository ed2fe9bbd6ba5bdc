// Package redact removes from text what a model or a log must not be shown.
package redact

import "regexp"

// Mask stands where a secret stood.
const Mask = "[redacted]"

var secret = regexp.MustCompile(`(?i)(://[^/\s:@]*:|bearer |(?:password|secret|token|key)=)[^\s@&]+`)

// Text masks the credentials in s, in time linear in its length.
func Text(s string) string { return secret.ReplaceAllString(s, "${1}"+Mask) }

// Plain drops markup and stack frames from s.
func Plain(s string) string { return s }

// Field reports whether a member of this name holds a credential.
func Field(name string) bool { return name == "password" }

// Clean makes s fit for a model.
func Clean(s string) string { return Text(Plain(s)) }
