// Package claims reads tables and benchmarks of claims: CSV, TSV, JSON Lines, JSON and YAML.
package claims

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// Format reads each row as a claim, known by its name.
var Format = ingest.Format{Name: name, Holds: "tables of claims", Units: []string{"claims", "statements"}, Read: read}

const name = "claims"

type reader struct {
	in      *ingest.Input
	columns columns
	// statements holds the Lean of each row so far, by the name that the table gives it.
	statements map[string][][sha256.Size]byte
}

func read(in *ingest.Input) error {
	columns, err := parseColumns(in.Columns)
	if err != nil {
		return err
	}
	r := reader{in, columns, map[string][][sha256.Size]byte{}}
	err = in.Each([]string{".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json", ".yaml", ".yml"}, func(file string) error {
		if in.File == "" && !r.mayHoldClaims(file) {
			return nil
		}
		switch r.syntax(file) {
		case ".json":
			return r.readJSON(file)
		case ".yaml":
			return r.readYAML(file)
		}
		return r.readTable(file)
	})
	for _, column := range columns.unmet() {
		in.Fail(ingest.Place{File: cmp.Or(in.File, ".")}, object.Invalidf("--map names the column %s, which is not there", column).WithRemedy("check its spelling"))
	}
	return err
}

func (r reader) mayHoldClaims(file string) bool {
	holds := func(ours string) bool { return r.in.Holds(file, strings.Split(r.columns.theirs(ours), "_")...) }
	return holds("name") && (holds("text") || holds("lean") || r.in.Holds(file, "formal", "statement"))
}

func (r reader) syntax(file string) string {
	switch ingest.Ending(file) {
	case ".json", ".jsonl", ".ndjson":
		return ".json"
	case ".yaml", ".yml":
		return ".yaml"
	case ".csv", ".tsv", ".tab":
		return ".csv"
	}
	switch line := r.firstLine(file); {
	case strings.HasPrefix(line, "{"), strings.HasPrefix(line, "["):
		return ".json"
	case strings.HasPrefix(line, "-"):
		return ".yaml"
	}
	return ".csv"
}

func (r reader) firstLine(file string) (line string) {
	_ = r.in.Stream(file, func(text io.Reader) error { // reading it in earnest reports the error
		for lines := bufio.NewScanner(io.LimitReader(text, 4096)); line == "" && lines.Scan(); {
			line = strings.TrimSpace(lines.Text())
		}
		return nil
	})
	return line
}

// unrelated refuses a file that the user named, and passes over one that is merely in the folder.
func (r reader) unrelated(file, found string) error {
	if r.in.File != "" {
		return r.columns.missing(found)
	}
	r.in.Warn(ingest.Place{File: file}, "skipped: %v", r.columns.missing(found))
	return nil
}

func (r reader) readTable(file string) error {
	rows := 0
	err := r.in.Table(file, r.columns.hasClaims, func(line int, row []ingest.Field) error {
		rows++
		return r.add(ingest.Place{File: file, Line: line}, row)
	})
	if errors.Is(err, ingest.ErrNoHeader) {
		return r.unrelated(file, fmt.Sprintf("the first line is %.200q", r.firstLine(file)))
	} else if err == nil && rows == 0 {
		r.in.Empty(file, "the table has no rows")
	}
	return err
}

// rows takes the records of a file that has no header, where only they can show that it is a table of claims.
type rows struct {
	reader
	file   string
	shown  bool
	before []row
}

type row struct {
	line   int
	fields []ingest.Field
}

// maxUnrecognized is how many records may lack the columns before the file is taken for something else.
const maxUnrecognized = 100

func (t *rows) take(next row) error {
	next.fields = t.columns.fromBenchmark(next.fields)
	t.before = append(t.before, next)
	if t.shown = t.shown || t.columns.hasClaims(names(next.fields)); !t.shown {
		if len(t.before) > maxUnrecognized {
			return ingest.ErrStop
		}
		return nil
	}
	for _, waiting := range t.before {
		at := ingest.Place{File: t.file, Line: waiting.line}
		if err := t.add(at, waiting.fields); err != nil {
			t.in.Fail(at, err)
		}
	}
	t.before = t.before[:0]
	return nil
}

func (t *rows) finish() error {
	if len(t.before) == 0 {
		return nil
	}
	return t.unrelated(t.file, fmt.Sprintf("the first record has: %.300s", strings.Join(names(t.before[0].fields), ", ")))
}

func names(fields []ingest.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func (r reader) readYAML(file string) error {
	items, err := r.in.YAMLItems(file)
	t := &rows{reader: r, file: file}
	for _, item := range items {
		if fields, err := item.Fields(); err != nil {
			r.in.Fail(ingest.Place{File: file, Line: item.Node.Line}, err)
		} else if t.take(row{item.Node.Line, fields}) != nil {
			break
		}
	}
	return cmp.Or(err, t.finish())
}

func (r reader) readJSON(file string) error {
	t := &rows{reader: r, file: file}
	take := func(value ingest.JSONValue) error {
		fields, err := jsonFields(value.Data)
		if err != nil {
			return err
		}
		// The records may stand under one key, as in {"claims": […]}.
		if len(fields) != 1 || len(fields[0].Values) == 0 || !strings.HasPrefix(fields[0].Values[0], "{") || t.shown {
			return t.take(row{value.Line, fields})
		}
		for i, item := range fields[0].Values {
			if fields, err = jsonFields([]byte(item)); err != nil {
				return fmt.Errorf("item %d: %w", i+1, err)
			}
			if err := t.take(row{value.Line, fields}); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.in.JSONValues(file, take); err != nil {
		return err
	}
	return t.finish()
}

// jsonFields reads valid JSON. Unlike Unmarshal, it keeps both values of a repeated key.
func jsonFields(data []byte) ([]ingest.Field, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opener, _ := decoder.Token(); opener != json.Delim('{') {
		return nil, errors.New("expected a JSON object")
	}
	var fields []ingest.Field
	for decoder.More() {
		key, err := decoder.Token()
		var raw json.RawMessage
		if err := cmp.Or(err, decoder.Decode(&raw)); err != nil {
			return nil, err
		}
		items := []json.RawMessage{raw}
		if raw[0] == '[' {
			items = nil
			err = json.Unmarshal(raw, &items)
		}
		field := ingest.Field{Name: fmt.Sprint(key)}
		for _, item := range slices.DeleteFunc(items, func(item json.RawMessage) bool { return string(item) == "null" }) {
			text := string(item)
			if item[0] == '"' {
				err = cmp.Or(err, json.Unmarshal(item, &text))
			}
			field.Values = append(field.Values, text)
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}
