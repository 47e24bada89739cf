package proofsearch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

const (
	sqliteMagic = "SQLite format 3\x00"
	// codeNoSQLite means that reading a database needs the sqlite3 program, which is not on the PATH.
	codeNoSQLite = "sqlite_missing"
)

// A row holds a table's columns as text. NULL is "".
type row map[string]loose

func (r row) get(column string) string { return string(r[column]) }

func (r row) properties(except ...string) []object.Property {
	var properties []object.Property
	for _, column := range slices.Sorted(maps.Keys(r)) {
		if !slices.Contains(except, column) {
			properties = append(properties, ingest.Properties(column, r.get(column))...)
		}
	}
	return properties
}

func (r row) json() string {
	data, _ := json.Marshal(r) // strings always encode
	return string(data)
}

// A database is read through the sqlite3 program, so that mcl links no SQL engine.
type database struct {
	in   *ingest.Input
	file string
	// tables lists the ordinary tables. Reading a view would run the database's own SQL.
	tables []string
}

func openDatabase(in *ingest.Input, file string) (*database, error) {
	db := &database{in: in, file: file}
	rows, err := db.query(`SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 ORDER BY name`)
	for _, table := range rows {
		db.tables = append(db.tables, table.get("name"))
	}
	return db, err
}

func quoted(table string) string { return `"` + strings.ReplaceAll(table, `"`, `""`) + `"` }

// rows returns a table's rows, or none if there is no such table.
func (db *database) rows(table string) ([]row, error) {
	if !slices.Contains(db.tables, table) {
		return nil, nil
	}
	return db.query("SELECT * FROM " + quoted(table))
}

func (db *database) query(sql string) ([]row, error) {
	command := exec.CommandContext(db.in.Context(), "sqlite3", "-safe", "-readonly", "-batch", "-bail", "-init", os.DevNull, "-json",
		filepath.Join(db.in.Dir, filepath.FromSlash(db.file)), sql)
	output, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, object.Invalidf("sqlite3 cannot read it: %s", ingest.OneLine(string(failed.Stderr))).
			WithRemedy("check it with `sqlite3 FILE 'PRAGMA integrity_check'`; mcl needs SQLite 3.37 or later")
	} else if err != nil {
		return nil, object.Errorf(object.Unknown, codeNoSQLite, "reading %s needs the sqlite3 program: %w", db.file, err).
			WithRemedy("install SQLite 3.37 or later, and put sqlite3 on the PATH")
	}
	var rows []row
	// No rows print nothing.
	if err := json.Unmarshal(output, &rows); err != nil && len(bytes.TrimSpace(output)) > 0 {
		return nil, fmt.Errorf("sqlite3 printed rows that are not JSON: %w", err)
	}
	return rows, nil
}
