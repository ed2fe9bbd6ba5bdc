// Package problem describes a failure so that a model can act on it: an
// RFC 9457 problem object that also says what kind of failure it was, whether
// and when the call can succeed, and what to do next.
//
// A tool's author states a problem with [New]. [From] makes one of any Go
// error, [Problem.Render] writes the text for the model, and [Parse] reads
// that text back.
//
// # The JSON form
//
// Besides the members of RFC 9457 it has is_error, which is always true, hint, error_category,
// retryable, retry_after in seconds, owner_action_required, may_have_run, and errors, each of which
// has a pointer, a detail and the allowed values. No text of a service can change the flags that
// [Parse] reads from either form.
//
// # HTTP statuses
//
// A status alone gives these categories:
//
//   - not_found: 404 and 410.
//   - conflict: 409, 412, 423 and 424.
//   - auth: 401, 407 and 511.
//   - quota: 402.
//   - permission: 403 and 451.
//   - rate_limit: 429.
//   - timeout: 408, 504 and 524.
//   - internal: 499, 500, 501, and a refused method, header or protocol, such as 405, 415 or 426.
//   - unavailable: 425 and any other 5xx.
//   - invalid_input: any other 4xx.
//
// # Go errors
//
// From classifies an error through any wrapping:
//
//   - timeout, retryable: a deadline, or a Timeout method that says so.
//   - unavailable, retryable: a refused, reset or dropped connection, a failed
//     name lookup, io.ErrUnexpectedEOF and driver.ErrBadConn.
//   - unavailable, for the owner to mend: a rejected certificate or TLS handshake.
//   - not_found: an unknown host, fs.ErrNotExist and sql.ErrNoRows.
//   - conflict: fs.ErrExist.
//   - permission: fs.ErrPermission and a read-only file system.
//   - quota: a full disk.
//   - invalid_input: a malformed URL, address or path, and *http.MaxBytesError.
//   - internal: a command that failed or could not start, unreadable JSON,
//     cancellation and any other error.
//
// # Database errors
//
// An error with a method SQLState() string goes by its state, or else by that
// state's class. A driver without the method needs a [Classifier].
//
//   - invalid_input: classes 21, 22, 42, 44 and 54, and a null or a failed check
//     (23502, 23514). Class 42 blames the arguments, which is right where the model writes the query.
//   - conflict: classes 23, 2B and 55, 40002, and an object that already exists.
//   - conflict, retryable: class 40, such as a deadlock, and locked or in use (55P03, 55006).
//   - not_found: classes 02, 3D and 3F, P0002, and an unknown table or object.
//   - auth: class 28.
//   - permission: no privilege (42501) and a read-only transaction (25006).
//   - quota: a full disk or a configured limit (53100, 53400).
//   - timeout, retryable: 57014, 25P03, 25P04 and HYT00.
//   - unavailable, retryable unless the database was dropped: classes 08, 53 and 57, and 40003.
//   - internal: 08P01, 42P05 and any other, such as a trigger's RAISE.
//
// A rollback does not set NothingRan, since the tool may have committed before it.
//
// # Redaction
//
// Credentials become [redacted], also under URL, JSON and HTML escapes and
// between tags. They are found by:
//
//   - Their place: a URL's user and password, query parameters such as api_key and
//     sig, connection strings, Authorization and Cookie headers, webhook paths,
//     and the password flags of curl, mysql, sshpass, redis-cli and a few more.
//   - A label before them, as in password=…, "client_secret": "…" or <Token>…</Token>.
//   - A label inside a name, as in DB_PASSWORD_STAGING. After a word such as type,
//     file or id the value stays, and after an unknown word it stays if it looks like a setting.
//   - A label above them, as in {"password": {"value": …}}, in JSON, YAML, XML or a
//     program's print. A member counts as the last word of the label's name would.
//   - A label apart from them: a name and its value, or SQL's columns and values.
//   - Their format: JWTs, PEM private keys, and the key prefixes of well-known services.
//
// The diagnosis stays: a remark ("password: 12 characters at least"), a sentence
// ("reset password: account is locked"), a state ("token=null"),
// a count ("pass=31 fail=2") and a name after a bare "key". Tags
// are removed only from an HTML document, and not from XML. Stack frames are
// dropped, but the place of a Python SyntaxError stays. Of a tool's arguments that
// are not JSON, the line and column stay, and the excerpt is masked unless it
// ends before the first sign of a credential. A text over 64 KiB is cut to its
// first 40 and last 16 KiB, and the rules look 8 KiB past each cut.
//
// These are rules about text, with English labels. They miss personal data, a
// secret with no label and no known format (a positional argument, PostgreSQL's
// "Failing row contains", a column under a heading), one that reads like a word
// after a label with other uses ("token: swordfish"), and the later words of an
// unquoted passphrase. They may mask a random id after "key", or an unusual first
// word of a remark after "password:". [WithRedactor] adds rules.
package problem
