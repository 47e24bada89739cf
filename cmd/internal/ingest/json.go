package ingest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mathclaim/mcl/object"
)

// A JSONValue is one record of a JSON file.
type JSONValue struct {
	Line int
	Data []byte
	// Original is Data, with the line end after it if the value ends the file.
	Original []byte
}

// ErrStop ends [Input.JSONValues] early, without an error.
var ErrStop = errors.New("stop reading")

// JSONValues streams the records of a file: one value, the items of an array,
// or one value after another as in JSON Lines. An error breaks that record alone.
func (in *Input) JSONValues(file string, each func(JSONValue) error) error {
	return in.Stream(file, func(r io.Reader) error {
		ending := Ending(file)
		s := jsonSplitter{in: bufio.NewReaderSize(r, 32<<10), line: 1, byLine: ending == ".jsonl" || ending == ".ndjson"}
		for in.Err() == nil {
			value, err := s.next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return AtLine(s.line, err)
			}
			value.Original = value.Data
			if rest, _ := s.in.Peek(2); string(rest) == "\n" {
				value.Original = append(value.Original, '\n')
			}
			if err = value.check(); err == nil {
				err = each(value)
			}
			if errors.Is(err, ErrStop) {
				break
			} else if err != nil {
				in.Fail(Place{file, value.Line}, err)
			}
		}
		return nil
	})
}

func (v JSONValue) check() error {
	if json.Valid(v.Data) {
		return nil
	}
	err, line := json.Unmarshal(v.Data, new(json.RawMessage)), v.Line
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(v.Data[:max(syntax.Offset-1, 0)], []byte("\n"))
	}
	return AtLine(line, fmt.Errorf("not valid JSON: %w", err))
}

// A jsonSplitter finds where values end without parsing them, so that it can go on after a bad one.
type jsonSplitter struct {
	in   *bufio.Reader
	line int
	// byLine ends a value at the end of its line, unless it opens as an indented one does.
	byLine           bool
	started, inArray bool
}

func (s *jsonSplitter) next() (JSONValue, error) {
	for {
		b, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && s.inArray:
			return JSONValue{}, object.Invalidf("the file ends inside its array").WithRemedy("check that it was copied whole")
		case err != nil:
			return JSONValue{}, err
		case b == '\n':
			s.line++
		case b == ' ', b == '\t', b == ',', b == 0x1a, b == 0x1e:
		case b == '[' && !s.started:
			s.started, s.inArray, s.byLine = true, true, false
		case b == ']' && s.inArray:
			s.inArray = false
		default:
			s.started = true
			return s.value(b)
		}
	}
}

func (s *jsonSplitter) value(b byte) (JSONValue, error) {
	value := JSONValue{Line: s.line}
	depth, quoted, escaped, indented := 0, false, false, false
	for err := error(nil); !errors.Is(err, io.EOF); b, err = s.in.ReadByte() {
		if err != nil {
			return value, err
		}
		if b == '\n' {
			indented = indented || len(value.Data) == 1 && depth == 1
			if s.line++; depth == 0 || s.byLine && !indented {
				break
			}
		}
		if value.Data = append(value.Data, b); len(value.Data) > MaxRecord {
			return value, TooLarge("a record", MaxRecord)
		}
		switch {
		case escaped:
			escaped = false
		case quoted:
			escaped, quoted = b == '\\', b != '"'
		case b == '"':
			quoted = true
		case b == '{', b == '[':
			depth++
		case b == '}', b == ']':
			if depth--; depth < 0 && s.inArray {
				value.Data, s.inArray = value.Data[:len(value.Data)-1], false
			}
			if depth <= 0 {
				return value, nil
			}
		}
	}
	return value, nil
}

// Holds reports whether the start of a file holds every one of these words.
// It tells a broken file of a format from an unrelated one.
func (in *Input) Holds(file string, words ...string) bool {
	// Dropping NUL bytes finds the words in UTF-32 and in unmarked UTF-16, so that such a file is never passed over in silence.
	head := bytes.ToLower(bytes.ReplaceAll([]byte(in.Head(file, 256<<10)), []byte{0}, nil))
	for _, word := range words {
		if !bytes.Contains(head, bytes.ToLower([]byte(word))) {
			return false
		}
	}
	return true
}
