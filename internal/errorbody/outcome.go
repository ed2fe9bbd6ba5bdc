package errorbody

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

var (
	// verdictPaths hold a boolean that says whether the call succeeded.
	verdictPaths = strings.Fields(`ok success succeeded successful issuccess`)
	// errorPaths are absent, empty or zero in a success.
	errorPaths  = strings.Fields(`errors error errcode errorcode errormessage iserror haserrors`)
	statusPaths = strings.Fields(`status statuscode httpstatus httpstatuscode httpcode http.status response.status
		upstreamstatus code errorcode`)
	failedWords = Set(`error fail failed failure`)
	fineWords   = Set(`0 ok none null false success no_error`)
)

// Failed reports whether a body that came with a status of success says that
// the call failed.
func Failed(root map[string]any) bool {
	for _, path := range verdictPaths {
		if succeeded, ok := at(root, path).(bool); ok {
			return !succeeded
		}
	}
	// The record of a job that failed is what a call to look it up should get.
	state := textAt(root, "status", "state")
	if at(root, "id") != nil && state != "" && Fold(state) != "error" {
		return false
	}
	saysFailed := failedWords[Fold(textAt(root, "status", "stat", "result"))]
	statesStatus := failureStatus(at(root, "status")) != 0 && at(root, "id") == nil
	return saysFailed || statesStatus || slices.ContainsFunc(errorPaths, func(path string) bool { return isError(at(root, path)) })
}

func isError(value any) bool {
	switch value := value.(type) {
	case bool:
		return value
	case []any:
		return len(value) > 0
	case object:
		if code := spelling(at(value, "code")); fineWords[Fold(code)] {
			return false
		}
		return !IsBlank(value)
	}
	text := Fold(spelling(value))
	return text != "" && !fineWords[text]
}

// IsBlank is true of a value that holds nothing but zero values.
func IsBlank(value any) bool {
	switch value := value.(type) {
	case object:
		for _, member := range value {
			if !IsBlank(member) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == false || value == "" || value == json.Number("0")
}

// Status is the HTTP status of a failure that the body states, or zero.
func Status(root map[string]any) int {
	holders := holdersOf(root)
	if entries := firstEntries(at(root, "errors")); len(entries) > 0 {
		holders = append(holders, holdersOf(asObject(entries[0]))...)
	}
	for _, holder := range holders {
		for _, path := range statusPaths {
			if status := failureStatus(at(holder, path)); status != 0 {
				return status
			}
		}
	}
	return 0
}

func failureStatus(value any) int {
	status, err := strconv.Atoi(spelling(value))
	if err != nil || status < 400 || status > 599 {
		return 0
	}
	return status
}

// partlyRan is true of errors that come with signs of work done. A GraphQL
// server that sends data, or an error's path in it, has run some of the request,
// and "errors": true is how a bulk API reports on items that it went through.
func partlyRan(root object) bool {
	errors := at(root, "errors")
	if errors == nil {
		return false
	}
	_, hasData := root["data"]
	failedInField := hasData && slices.ContainsFunc(firstEntries(errors), hasGraphQLPath)
	return errors == true || failedInField || len(asObject(at(root, "data"))) > 0
}

func hasGraphQLPath(entry any) bool {
	_, listed := at(entry, "path").([]any)
	return listed
}

// isBadQuery goes by the GraphQL specification: a response without data was
// not executed, and an error's locations are places in the query.
func isBadQuery(root object) bool {
	_, hasData := root["data"]
	return !hasData && slices.ContainsFunc(firstEntries(at(root, "errors")), func(entry any) bool { return at(entry, "locations") != nil })
}
