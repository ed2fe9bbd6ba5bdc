package problem

import "cmp"

// sqlStates is keyed by a whole state, or else by its class, the first two
// characters. The names are those of the SQL standard and of PostgreSQL's
// "Appendix A. Error Codes". No state says that nothing ran: the statement that
// failed may have been the tool's second.
var sqlStates = map[string]meaning{
	"02":    {category: NotFound}, // no_data
	"08":    {category: Unavailable, title: "Database connection failed"},
	"08P01": {category: Internal},     // protocol_violation
	"21":    {category: InvalidInput}, // cardinality_violation
	"22":    {category: InvalidInput, title: "Invalid value"},
	"23":    {category: Conflict, title: "Constraint violated"},
	"23502": {category: InvalidInput, title: "Value missing"},
	"23505": {category: Conflict, title: "Already exists"},
	"23514": {category: InvalidInput, title: "Invalid value"}, // check_violation
	"25006": {category: Permission, title: "Database is read-only"},
	"25P03": {category: Timeout}, // idle_in_transaction_session_timeout
	"25P04": {category: Timeout}, // transaction_timeout
	"28":    {category: Auth},
	"2B":    {category: Conflict}, // dependent objects still exist
	"3D":    {category: NotFound, title: "Database not found"},
	"3F":    {category: NotFound, title: "Schema not found"},
	"40":    {category: Conflict, title: "Transaction rolled back", passing: true}, // a serialization failure or a deadlock
	"40002": {category: Conflict, title: "Constraint violated"},
	"40003": {category: Unavailable, title: "Outcome unknown"}, // statement_completion_unknown
	"42":    {category: InvalidInput, title: "Invalid query"},
	"42501": {category: Permission},
	"42704": {category: NotFound},                          // undefined_object
	"42710": {category: Conflict, title: "Already exists"}, // duplicate_object
	"42P01": {category: NotFound, title: "Table not found"},
	"42P04": {category: Conflict, title: "Already exists"}, // duplicate_database
	"42P05": {category: Internal},                          // duplicate_prepared_statement, a pooler's fault
	"42P06": {category: Conflict, title: "Already exists"}, // duplicate_schema
	"42P07": {category: Conflict, title: "Already exists"}, // duplicate_table
	"42S01": {category: Conflict, title: "Already exists"}, // the same in ODBC
	"42S02": {category: NotFound, title: "Table not found"},
	"44":    {category: InvalidInput}, // with_check_option_violation
	"53":    {category: Unavailable, title: "Database overloaded"},
	"53100": {category: Quota, title: "Out of disk space"},
	"53400": {category: Quota}, // configuration_limit_exceeded
	"54":    {category: InvalidInput, title: "Query too large"},
	"55":    {category: Conflict}, // object_not_in_prerequisite_state
	"55006": {category: Conflict, title: "In use", passing: true},
	"55P03": {category: Conflict, title: "Locked", passing: true},
	"57":    {category: Unavailable},              // a shutdown or a start
	"57014": {category: Timeout},                  // query_canceled, as by statement_timeout
	"57P04": {category: Unavailable, final: true}, // database_dropped
	"HYT00": {category: Timeout},
	"P0002": {category: NotFound}, // no_data_found
}

// fromSQLState returns nil unless a link has a state of a known kind.
func fromSQLState(chain links) *Problem {
	const stateLength, classLength = 5, 2
	for _, link := range chain {
		stater, ok := link.(interface{ SQLState() string }) //nolint:errorlint // one link at a time
		if !ok || len(stater.SQLState()) != stateLength {
			continue
		}
		state := stater.SQLState()
		known := cmp.Or(sqlStates[state], sqlStates[state[:classLength]])
		if known.category == "" {
			continue
		}
		p := known.problem(chain)
		if state[:classLength] == "42" && (p.Category == InvalidInput || p.Category == NotFound) {
			p.suspect = &suspect{isQuery: true}
		}
		return p
	}
	return nil
}
