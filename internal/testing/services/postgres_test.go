package services_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/redraft-go/redraft/internal/testing/expect"
	"github.com/redraft-go/redraft/internal/testing/need"
	"github.com/redraft-go/redraft/middleware/problem"
)

// shop makes a schema for the test alone, and returns a function that connects to it.
func shop(t *testing.T) (connect func() *pgx.Conn) {
	t.Helper()
	config, err := pgx.ParseConfig(need.Postgres(t))
	expect.NoError(t, err)
	schema := "shop_" + strings.ToLower(rand.Text())
	config.RuntimeParams["search_path"] = schema
	connect = func() *pgx.Conn {
		conn, err := pgx.ConnectConfig(t.Context(), config)
		expect.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
		return conn
	}
	owner := connect()
	run(t, owner, `create schema `+schema+`;
		create table items (id int primary key, qty int not null check (qty > 0), parent int references items);
		insert into items values (1, 1, null)`)
	t.Cleanup(func() {
		_, err := owner.Exec(context.Background(), `drop schema `+schema+` cascade`)
		expect.NoError(t, err)
	})
	return connect
}

func run(t *testing.T, conn *pgx.Conn, statements string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statements)
	expect.NoError(t, err)
}

func TestPostgresStatements(t *testing.T) {
	connect := shop(t)
	for _, c := range []struct {
		state, statements string
		want              verdict
	}{
		{"23505", `insert into items values (1, 1)`, verdict{category: problem.Conflict}},
		{"23503", `insert into items values (2, 1, 9)`, verdict{category: problem.Conflict}},
		{"23502", `insert into items values (2, null)`, verdict{category: problem.InvalidInput}},
		{"23514", `insert into items values (2, 0)`, verdict{category: problem.InvalidInput}},
		{"22P02", `select 'many'::int`, verdict{category: problem.InvalidInput}},
		{"42601", `selec 1`, verdict{category: problem.InvalidInput}},
		{"42703", `select colour from items`, verdict{category: problem.InvalidInput}},
		{"42P01", `select * from orders`, verdict{category: problem.NotFound}},
		{"42P07", `create table items ()`, verdict{category: problem.Conflict}},
		{"42501", `set role pg_monitor; select * from pg_authid`, verdict{category: problem.Permission, owner: true}},
		{"25006", `begin read only; delete from items`, verdict{category: problem.Permission, owner: true}},
		{"57014", `set statement_timeout = 50; select pg_sleep(60)`, verdict{category: problem.Timeout, retryable: true, mayHaveRun: true}},
		{"57P01", `select pg_terminate_backend(pg_backend_pid()), pg_sleep(60)`, verdict{category: problem.Unavailable, retryable: true, mayHaveRun: true}},
		{"P0001", `do $$ begin raise 'the shop is closed'; end $$`, verdict{category: problem.Internal, mayHaveRun: true}},
	} {
		conn := connect()
		t.Run(c.state, func(t *testing.T) {
			_, err := conn.Exec(t.Context(), c.statements)
			expect.Contains(t, judge(t, err, c.want), c.state)
		})
	}
}

func TestPostgresRacesPass(t *testing.T) {
	connect := shop(t)
	first, second := connect(), connect()
	passing := verdict{category: problem.Conflict, retryable: true}

	run(t, first, `begin isolation level serializable; select * from items`)
	run(t, second, `update items set qty = 2`)
	_, err := first.Exec(t.Context(), `update items set qty = 3`)
	expect.Contains(t, judge(t, err, passing), "40001")

	run(t, first, `rollback; begin; select * from items for update`)
	_, err = second.Exec(t.Context(), `select * from items for update nowait`)
	expect.Contains(t, judge(t, err, passing), "55P03")
}

func TestPostgresNoRows(t *testing.T) {
	var qty int
	err := shop(t)().QueryRow(t.Context(), `select qty from items where id = 9`).Scan(&qty)
	judge(t, err, verdict{category: problem.NotFound})
}

func TestPostgresRefusesAConnection(t *testing.T) {
	config, err := pgx.ParseConfig(need.Postgres(t))
	expect.NoError(t, err)

	stranger := config.Copy()
	stranger.User = "stranger"
	_, err = pgx.ConnectConfig(t.Context(), stranger)
	judge(t, err, verdict{category: problem.Auth, owner: true})

	config.Database = "absent"
	_, err = pgx.ConnectConfig(t.Context(), config)
	judge(t, err, verdict{category: problem.NotFound})
}

func TestPostgresThroughDatabaseSQL(t *testing.T) {
	db, err := sql.Open("pgx", need.Postgres(t))
	expect.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `select 1 / 0`)
	judge(t, err, verdict{category: problem.InvalidInput})
}
