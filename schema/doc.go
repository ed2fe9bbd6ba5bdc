// Package schema reads the JSON in a model's reply and checks it against a
// JSON Schema, which comes from a Go type ([For]) or a document ([Compile]).
//
// A slip with one plausible meaning, such as a fence or a trailing comma, is
// repaired and recorded. Anything else is a failure worded for the model, with
// its path, what was expected and what came. Nothing is invented or dropped: a
// value that is cut off or ambiguous is never accepted.
//
// # Failures
//
// Criterion is the schema keyword and Path a JSON Pointer. The order is stable: an
// object's missing properties, then its members as the reply has them, then the
// failures of decoding and of Validate methods, then those of grounding. A union is
// judged by the branch that the value's type or tag selects, or else by the closest.
// The criteria that are no keyword:
//
//   - unreadable: no value, several values, a size limit, or bad syntax
//   - duplicate_key: one key with two values
//   - schema_echo, wrapper, control_token: the schema in place of the data; the answer
//     under an extra key; a token such as <eos> in a string
//   - false: a value where the schema is false
//   - decode, validate: the type's own decoding, or its Validate method, refused the value
//   - grounded: the source does not give the value of a grounded field
//   - limit: the reply passed a limit on work
//
// # Repairs
//
// The kinds of repair are, for what stands around a value, fence, prose, answer_tag,
// bom, wrapper, reasoning and other_values; for syntax, trailing_comma, comment, quotes,
// bare_key, python_literal, whitespace, doubled_braces and duplicate_key; inside a
// string, raw_whitespace, escaped_apostrophe, invalid_escape and markdown_escape; and
// by the schema, quoted_scalar, encoded_json, integer, number_as_text, key_case,
// enum_case, bare_word and null_omitted.
//
// In a sentence, [1] is a citation and {name} a placeholder. Rising small numbers
// such as [2, 5] are the answer only on a line of their own, in a fence, or after a
// colon or a word such as "are".
//
// These are repaired:
//
//   - Around a complete value: a fence, closed or not, prose, answer tags, a box, a BOM, a turn's
//     end token, and reasoning such as <think>…</think>, also with only its end.
//   - Several values, if one distinct value fits and no other is an attempt at the answer.
//   - Trailing commas, comments, single, curly or Gemma's quotes, bare keys, True, False, None,
//     no-break spaces, doubled braces, and a key that is repeated with the same value.
//   - In a string, a raw line break or tab, and an escaped apostrophe. An invalid escape such as \d
//     and a TeX command such as \frac are kept as typed. first\_name is read as a key or an enum
//     value.
//   - Where no string is allowed, "42", "true", "null", or a string that holds the object or array.
//     3.0 is read as an integer.
//   - A key or an enum value that differs from exactly one by letter case, and an enum's word
//     without its quotes.
//   - null for a property that may be left out and cannot be null, which is then left out. So is
//     "null", where the schema or the source refutes it.
//
// These are failures:
//
//   - A value that is cut off or closed too early, and any part of one.
//   - A scalar in a sentence, a value that a sentence only mentions before going on, a literal in a
//     program, and a tool call written as text, unless the schema describes one.
//   - A value that stands only in the reasoning, and reasoning that never ends.
//   - Two values that fit, or a fitting sample beside a failing one that shares a declared
//     property.
//   - Missing commas, unescaped inner quotes, NaN, arithmetic and an ellipsis, also as a comment.
//   - A backslash with two readings: a path such as C:\temp, a pattern such as \bword\b, a \nu that
//     may be a line break, or a control character where the call's source has a backslash.
//   - Half a surrogate pair, and invalid UTF-8.
//   - "1,234", "12.000", "12%" or "042" for a number, a number for a string, and one item for an
//     array.
//   - A value that two branches of a union would read differently.
//   - null for a required or an unknown property or for an item, and one whose removal would fit a
//     oneOf twice or another branch of a union.
//   - A key that is repeated with different values, also in another letter case.
//
// A value that a later sentence denies is still accepted.
//
// # Grounded fields
//
// On a list or an object the mark covers every string and number inside, and every
// key that the schema does not declare. It holds through $ref, allOf, then and else,
// and in each branch of a union that the value fits. A branch that lists the value
// goes first, so "unknown" can be allowed beside a grounded string. The keyword is
// left out of prompts, native schemas and tools' definitions.
//
// # Documents
//
// A document is UTF-8, or UTF-16 with a BOM. A keyword that its draft gives no force,
// such as an enum beside a $ref in draft 7, is neither checked nor shown to the model.
// Also accepted are OpenAPI's nullable, a repeated enum value, a repeated id that no
// $ref uses, and draft 4's tuples and exclusive bounds in later drafts. Patterns are
// ECMAScript, and run on RE2, in linear time, unless they need backtracking.
//
// # Limits
//
// A reply may hold 8 MiB and a million values, 128 deep, and 1,000 separate values in
// prose. A number may have 1,000 characters and an exponent of 400. Backtracking
// patterns get 0.5 s for a match and 1 s in all. Validation takes at most 300,000
// steps, and for each value 100 more than the schema has parts, up to 10,000,000,
// with 10,000 references or branches open at once. Past a limit, the reply gets a failure that names it.
//
// A verdict keeps 200 failures, 100 of one kind, and 100 repairs. A failure keeps 300
// bytes of what came and 500 allowed values. A document may have 32 MiB and be 1,000 deep.
package schema
