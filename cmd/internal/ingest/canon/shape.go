package canon

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Shape lists the fields that an object may have, separated by spaces.
//
// Each is "name:type", with "!" after the name if it is required. A type is
// text (the default), int, number, bool, object, array, any, sha, time, packet,
// or words joined by "|". "[]" before a type makes an array of it, and "?"
// after it admits null.
type Shape string

var patterns = map[string]*regexp.Regexp{
	"sha":    regexp.MustCompile(`^[0-9a-f]{64}$`),
	"time":   regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`),
	"packet": regexp.MustCompile(`^[a-z0-9]+([._][a-z0-9]+)*\.v\d+$`),
}

var descriptions = map[string]string{
	"": "text", "int": "a whole number", "number": "a number", "bool": "true or false", "object": "an object",
	"array": "an array", "sha": "a SHA-256 in lower-case hex", "time": "a UTC time such as 2026-01-31T12:00:00Z",
	"packet": "a packet ID such as algebra.add_comm.v1",
}

// IsPacketID reports whether text has the form of a packet's ID.
func IsPacketID(text string) bool { return patterns["packet"].MatchString(text) }

// Check returns the first field that is missing or ill-typed, and the fields
// that the shape does not list.
func (s Shape) Check(o Object) (unknown []string, err error) {
	rest := maps.Clone(o)
	for field := range strings.FieldsSeq(string(s)) {
		name, kind, _ := strings.Cut(field, ":")
		name, required := strings.CutSuffix(name, "!")
		value, present := o[name]
		delete(rest, name)
		if !present && required {
			return nil, fmt.Errorf("%s is missing", name)
		}
		if present && !fits(value, kind) {
			return nil, fmt.Errorf("%s must be %s", name, describe(kind))
		}
	}
	return slices.Sorted(maps.Keys(rest)), nil
}

func fits(value any, kind string) bool {
	kind, nullable := strings.CutSuffix(kind, "?")
	if value == nil || kind == "any" {
		return nullable || kind == "any"
	}
	item, isArray := strings.CutPrefix(kind, "[]")
	switch v := value.(type) {
	case []any:
		return kind == "array" || isArray && !slices.ContainsFunc(v, func(element any) bool { return !fits(element, item) })
	case bool:
		return kind == "bool"
	case json.Number:
		return kind == "number" || kind == "int" && !strings.ContainsAny(strings.TrimSuffix(string(v), ".0"), ".eE")
	case string:
		if pattern := patterns[kind]; pattern != nil {
			return pattern.MatchString(v)
		}
		_, named := descriptions[kind]
		return kind == "" || !named && !isArray && slices.Contains(strings.Split(kind, "|"), v)
	}
	return kind == "object"
}

func describe(kind string) string {
	if rest, ok := strings.CutSuffix(kind, "?"); ok {
		return "null or " + describe(rest)
	}
	if item, ok := strings.CutPrefix(kind, "[]"); ok {
		return "an array, each item " + describe(item)
	}
	if description, ok := descriptions[kind]; ok {
		return description
	}
	return "one of " + strings.ReplaceAll(kind, "|", ", ")
}
