package errorbody

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft-go/redraft/internal/jsontree"
	"github.com/redraft-go/redraft/internal/redact"
)

// maxPointer is the longest location of a field, in bytes.
const maxPointer = 1000

var (
	// listPaths lead to a list of entries, or to a map from field to messages.
	listPaths = strings.Fields(`errors errors.error detail details details.causes fieldviolations violations invalidparams
		fielderrors validationerrors issues causes errorcauses modelstate fields rootcause`)
	// mapPaths are those of listPaths at which an object is such a map.
	mapPaths = Set(`errors fielderrors validationerrors modelstate fields`)
	// locationPaths name the field that an entry is about.
	locationPaths = strings.Fields(`pointer source.pointer source.parameter source.header loc field param parameter
		property propertypath instancepath path fields name target`)
	// locationName matches the other names for that, such as argument_name.
	locationName   = regexp.MustCompile(`^(?:(?:field|param|parameter|arg|argument|prop|property|attr|attribute|column)(?:name|path|key)?|(?:data|json|key|input)(?:path|pointer))$`)
	entryTextPaths = slices.Concat(messagePaths, strings.Fields(`defaultmessage reason issue error title`))
	allowedPaths   = strings.Fields(`allowed allowedvalues params.allowedvalues options enum`)
	// wholeInputNames stand for the input as a whole in a map of fields.
	wholeInputNames = Set(`non_field_errors __all__ _errors base $`)
)

// readFields collects the holder's field errors. An entry that names no field
// describes the whole error and becomes a holder; loose strings are returned.
func (said *Statement) readFields(holder object) (messages []string) {
	if param := textAt(holder, "param", "field", "parameter", "target"); param != "" {
		said.addField(pointer(param), cmp.Or(textAt(holder, "code"), "invalid"), nil)
	}
	for _, path := range listPaths {
		value := at(holder, path)
		if members, ok := value.(object); ok {
			if textAt(members, "code") != "" && textAt(members, "message") != "" && path == "errors" {
				messages = append(messages, said.readEntry(members)...)
			} else if mapPaths[path] && !wrapsEntries(members) {
				said.readFieldMap(members, "", true)
			} else if path == "details" || path == "detail" {
				said.readFieldMap(members, "", false)
			}
			continue
		}
		for _, item := range firstEntries(value) {
			switch item := item.(type) {
			case string:
				if path != "fields" && !strings.HasPrefix(item, `{"`) {
					messages = append(messages, item)
				}
			case object:
				messages = append(messages, said.readEntry(item)...)
			}
		}
	}
	if holder["status"] == "fail" { // JSend
		said.readFieldMap(asObject(holder["data"]), "", true)
	}
	for _, path := range []string{"error", "message", "messages"} { // their strings are read as messages
		list, _ := at(holder, path).([]any)
		for _, item := range firstEntries(list) {
			if entry, ok := item.(object); ok {
				messages = append(messages, said.readEntry(entry)...)
			}
		}
	}
	return messages
}

func (said *Statement) readEntry(entry object) (messages []string) {
	said.entries++
	if said.entries > maxEntries || strings.HasSuffix(textAt(entry, "type"), "DebugInfo") {
		return nil
	}
	text := textAt(entry, entryTextPaths...)
	if location := locationOf(entry); location != "" {
		said.addField(location, explained(cmp.Or(text, textAt(entry, "code", "type")), entry), firstAt(entry, allowedPaths))
		// GraphQL's path is no input, so its code is about the whole request.
		if code := textAt(entry, "extensions.code"); code != "" {
			said.Codes = append(said.Codes, code)
		} else if hasGraphQLPath(entry) && at(entry, "locations") != nil {
			said.Codes = append(said.Codes, codesOf(entry)...)
		}
		return nil
	}
	said.holders = append(said.holders, entry)
	if len(messagesOf(entry)) == 0 && !isCode(text) {
		messages = append(messages, text)
	}
	return append(messages, said.readFields(entry)...)
}

// locationOf points to the field that an entry is about, and is "" if it names none.
func locationOf(entry object) string {
	for _, path := range locationPaths {
		if location := pointer(at(entry, path)); location != "" {
			return location
		}
	}
	for _, name := range sortedNames(entry) {
		if locationName.MatchString(Fold(name)) {
			return pointer(entry[name])
		}
	}
	return ""
}

// explained adds to a bare code such as "required" the sentence that its entry
// holds under a name of the service's own.
func explained(text string, entry object) string {
	if text != "" && !isCode(text) {
		return text
	}
	location := locationOf(entry)
	for _, name := range sortedNames(entry) {
		sentence, _ := entry[name].(string)
		if isProse(sentence) && !isEcho(name) && !isWithheld(name) && pointer(sentence) != location {
			return strings.TrimPrefix(text+": "+sentence, ": ")
		}
	}
	return text
}

// wrapsEntries is true of XML's <Errors><Error>…</Error></Errors>.
func wrapsEntries(members object) bool { return len(members) == 1 && at(members, "error") != nil }

// isFieldMap is true of a body that holds nothing but lists and maps, where
// even "description" or "title" is the name of a field.
func isFieldMap(root object) bool {
	lists := 0
	for name, value := range root {
		_, listed := value.([]any)
		container := listed || asObject(value) != nil
		if !container || envelopeNames[Fold(name)] {
			return false
		}
		if listed {
			lists++
		}
	}
	return lists > 0
}

var envelopeNames = Set(`error errors error_messages messages detail details`)

// readFieldMap reads a map from field to messages, which may nest. Unless the
// map is known to be one, only a list of strings counts as messages.
func (said *Statement) readFieldMap(members object, prefix string, known bool) {
	for _, name := range sortedNames(members) {
		location := prefix
		if !wholeInputNames[Fold(name)] {
			location += pointer(name)
		}
		trace := isTrace(name) && name != "file" // an upload's field is often called that
		noField := !known && (trace || slices.Contains(listPaths, Fold(name)))
		if noField || len(location) > maxPointer {
			continue
		}
		_, listed := members[name].([]any)
		for i, item := range firstEntries(members[name]) {
			switch item := item.(type) {
			case string:
				echoed := isEcho(name) && !strings.HasSuffix(item, ".") // a list of values has no sentences
				// Under a credential's name, "value" or "old" holds the secret, unless it holds a sentence.
				isSecret := !redact.Field(name) && !wholeInputNames[Fold(name)] && redact.FieldAt(location) && (echoed || !isProse(item))
				if !isSecret && (known || listed && !echoed) {
					said.addField(location, item, nil)
				}
			case object:
				if text := textAt(item, "message", "msg", "error"); text != "" && (known || listed) {
					said.addField(location, text, nil)
				} else if listed {
					said.readFieldMap(item, location+"/"+strconv.Itoa(i), known)
				} else if known || !isEcho(name) {
					said.readFieldMap(item, location, known)
				}
			}
		}
	}
}

func (said *Statement) addField(location, text string, allowed any) {
	if text == "" || len(location) > maxPointer || len(said.Fields) == maxEntries || said.seenFields[[2]string{location, text}] {
		return
	}
	said.seenFields[[2]string{location, text}] = true
	field := Field{Pointer: location, Detail: withoutEchoes(text)}
	if list, ok := allowed.([]any); ok {
		for _, value := range list {
			if text := spelling(value); text != "" {
				field.Allowed = append(field.Allowed, text)
			}
		}
	}
	said.Fields = append(said.Fields, field)
}

// pointer writes a location as a JSON Pointer. A name stays one step, as the
// service spelt it, since a dot or a bracket may be part of it.
func pointer(location any) string {
	if steps, ok := location.([]any); ok {
		var b strings.Builder
		for _, step := range steps {
			b.WriteString("/" + jsontree.EscapeKey(spelling(step)))
		}
		return b.String()
	}
	name, _ := location.(string)
	name = strings.TrimPrefix(name, "$.")
	switch {
	case name == "" || name == "#":
		return ""
	case strings.HasPrefix(name, "/"), strings.HasPrefix(name, "#/"):
		return strings.TrimPrefix(name, "#")
	}
	return "/" + jsontree.EscapeKey(name)
}
