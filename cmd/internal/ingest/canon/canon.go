// Package canon holds the canonical JSON and the hashes of MathCorpus and MCIP.
//
// Their canonical form is what Python's json module writes with sorted keys,
// no spaces and ensure_ascii off. It is not RFC 8785: 1.0 stays 1.0.
package canon

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mathclaim/mcl/object/plaintext"
)

// An Object is a JSON object whose numbers are [json.Number]. A hash covers
// fields that this program does not know, so a struct cannot stand in for it.
type Object map[string]any

// Parse reads one JSON object.
func Parse(data []byte) (Object, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON object")
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("expected a JSON object")
	}
	return fields, nil
}

// Of converts a Go value by way of its JSON encoding.
func Of(value any) (Object, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Get follows a path of keys, and returns nil where there is nothing.
func (o Object) Get(path ...string) any {
	var value any = o
	for _, key := range path {
		value = AsObject(value)[key]
	}
	return value
}

// Text returns the string at a path, or "".
func (o Object) Text(path ...string) string {
	text, _ := o.Get(path...).(string)
	return text
}

// Int returns the whole number at a path, or 0.
func (o Object) Int(path ...string) int {
	number, _ := o.Get(path...).(json.Number)
	whole, _ := strconv.Atoi(strings.TrimSuffix(string(number), ".0"))
	return whole
}

// Is reports whether the value at a path is true.
func (o Object) Is(path ...string) bool { return o.Get(path...) == true }

// Texts returns the strings of the array at a path.
func (o Object) Texts(path ...string) []string {
	items, _ := o.Get(path...).([]any)
	var texts []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Objects returns the objects of the array at a path.
func (o Object) Objects(path ...string) []Object {
	items, _ := o.Get(path...).([]any)
	var objects []Object
	for _, item := range items {
		if fields := AsObject(item); fields != nil {
			objects = append(objects, fields)
		}
	}
	return objects
}

// AsObject returns a value as an object, or nil if it is something else.
func AsObject(value any) Object {
	if o, ok := value.(Object); ok {
		return o
	}
	fields, _ := value.(map[string]any)
	return fields
}

// Float returns f as Python writes it.
func Float(f float64) json.Number {
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return json.Number(strconv.FormatFloat(f, 'e', -1, 64))
	}
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return json.Number(text)
}

// Marshal returns the canonical form of a value that [Parse] could have read.
func Marshal(value any) []byte { return appendValue(nil, value) }

func appendValue(out []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(out, "null"...)
	case bool:
		return strconv.AppendBool(out, v)
	case string:
		return appendString(out, v)
	case json.Number:
		return append(out, canonicalNumber(v)...)
	case []any:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item)
		}
		return append(out, ']')
	case Object, map[string]any:
		fields := AsObject(v)
		out = append(out, '{')
		for i, key := range slices.Sorted(maps.Keys(fields)) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(append(appendString(out, key), ':'), fields[key])
		}
		return append(out, '}')
	}
	panic(fmt.Sprintf("canon: %T is not a parsed JSON value; convert it with canon.Of", value))
}

func canonicalNumber(n json.Number) json.Number {
	if n == "-0" {
		return "0"
	}
	if f, err := n.Float64(); err == nil && strings.ContainsAny(string(n), ".eE") {
		return Float(f)
	}
	return n
}

func appendString(out []byte, text string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, b := range []byte(text) {
		if b >= ' ' && b != '"' && b != '\\' {
			out = append(out, b)
		} else if i := strings.IndexByte(escaped, b); i >= 0 {
			out = append(out, '\\', letters[i])
		} else {
			out = fmt.Appendf(out, `\u%04x`, b)
		}
	}
	return append(out, '"')
}

// Sum returns the SHA-256 of data in hex.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Hash returns the SHA-256 of a value's canonical form.
func Hash(value any) string { return Sum(Marshal(value)) }

func without(o Object, key string) Object {
	rest := maps.Clone(o)
	delete(rest, key)
	return rest
}

func only(o Object, keys ...string) Object {
	picked := Object{}
	for _, key := range keys {
		picked[key] = o[key]
	}
	return picked
}

// PacketHash returns what hashes.packet_sha256 must be.
func PacketHash(packet Object) string {
	rest := without(packet, "hashes")
	if hashes := AsObject(packet["hashes"]); hashes != nil {
		rest["hashes"] = without(hashes, "packet_sha256")
	}
	return Hash(rest)
}

// StatementHash returns what hashes.formal_statement_sha256 must be, or "" for
// a packet that lacks one of its parts.
func StatementHash(packet Object) string {
	if packet.Text("theorem_name") == "" || packet.Text("formal_statement_pp") == "" || len(AsObject(packet["toolchain"])) == 0 {
		return ""
	}
	return Hash(only(packet, "theorem_name", "formal_statement_pp", "toolchain"))
}

// RecordHash returns what an MCIP record's record_hash must be.
func RecordHash(record Object) string { return Hash(without(record, "record_hash")) }

// StepHash returns what a repair step's step_hash must be.
func StepHash(step Object) string {
	return Hash(only(step, "step_index", "from_attempt_id", "repair_action", "diagnostic_category_addressed", "to_ref"))
}

// ProofHash returns what hashes.proof_body_sha256 must be for a Lean file.
func ProofHash(file []byte) string {
	return Sum(bytes.ReplaceAll(plaintext.Normalize(file), []byte("\r"), []byte("\n")))
}
