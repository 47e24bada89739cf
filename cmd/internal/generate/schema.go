package main

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
)

const (
	resultDir    = schemaDir + "/results"
	schemaSuffix = ".schema.json"
)

// contract names the commands whose results have a schema. The formats of
// import share one result, as do those of export.
var contract = []string{
	"init", "add", "check", "trust add", "review", "status", "stats", "search", "log", "hash-object", "cat-object",
	"show-ref", "release build", "fsck", "clone", "push", "fetch", "import", "export",
}

type errorReply struct {
	Error object.Error `json:"error"`
}

func schemaFiles(root string) (map[string][]byte, error) {
	docs := &comments{root: root, byPackage: map[string]map[string]string{}}
	schemas := map[string]*jsonschema.Schema{}
	for _, kind := range object.Kinds() {
		body := reflect.TypeOf(object.New(kind)).Elem()
		schema := (&describer{docs: docs, closed: true}).describe(body)
		schema.Title, schema.Description = string(kind), docs.of(body, "")
		schemas[path.Join(schemaDir, string(kind))] = schema
	}
	for _, name := range contract {
		schema := describeResults(docs, name)
		if schema == nil {
			return nil, fmt.Errorf("there is no command %q", name)
		}
		schema.Title, schema.Description = name, fmt.Sprintf("What `mcl %s --json` prints. Later releases may add fields.", name)
		schemas[path.Join(resultDir, strings.ReplaceAll(name, " ", "-"))] = schema
	}
	failure := (&describer{docs: docs}).describe(reflect.TypeFor[errorReply]())
	failure.Title, failure.Description = "error", "What a command with --json, or an MCP tool, gives when it fails. Match the code, never the text."
	schemas[path.Join(resultDir, "error")] = failure

	files := map[string][]byte{}
	for name, schema := range schemas {
		schema.Schema = "https://json-schema.org/draft/2020-12/schema"
		encoded, err := json.MarshalIndent(schema, "", "  ")
		if err != nil {
			return nil, err
		}
		files[name+schemaSuffix] = append(encoded, '\n')
	}
	return files, docs.err
}

// describeResults covers one command, or each command of a family.
func describeResults(docs *comments, name string) *jsonschema.Schema {
	var seen []reflect.Type
	var schemas []*jsonschema.Schema
	for _, action := range porcelain.Actions() {
		if strings.HasPrefix(action.Name+" ", name+" ") && !slices.Contains(seen, action.OutputType()) {
			seen = append(seen, action.OutputType())
			schemas = append(schemas, (&describer{docs: docs}).describe(resultOf(action)))
		}
	}
	switch len(schemas) {
	case 0:
		return nil
	case 1:
		return schemas[0]
	}
	return &jsonschema.Schema{AnyOf: schemas}
}

func resultOf(action *porcelain.Action) reflect.Type {
	if result := action.OutputType(); result.Kind() == reflect.Pointer {
		return result.Elem()
	}
	return action.OutputType()
}

// A describer gives the schema of what encoding/json writes for a type. The
// library's own inference knows neither text marshalers, enums nor comments.
type describer struct {
	docs *comments
	// closed refuses unknown fields, as decoding a body does.
	closed bool
	within []reflect.Type
}

var (
	// An absent link is an empty string.
	cidSchema   = jsonschema.Schema{Type: "string", Pattern: "^(b[a-z2-7]{58})?$"}
	textSchemas = map[reflect.Type]jsonschema.Schema{
		reflect.TypeFor[object.CID]():      cidSchema,
		reflect.TypeFor[object.Mention]():  cidSchema,
		reflect.TypeFor[object.EntityID](): {Type: "string", Format: "uuid"},
		reflect.TypeFor[object.Time]():     {Type: "string", Format: "date-time"},
	}
)

func (d *describer) describe(t reflect.Type) *jsonschema.Schema {
	if known, ok := textSchemas[t]; ok {
		return &known
	}
	switch value := reflect.New(t).Interface().(type) {
	case json.Marshaler:
		return &jsonschema.Schema{}
	case encoding.TextMarshaler:
		return &jsonschema.Schema{Type: "string"}
	case object.Enum:
		schema := &jsonschema.Schema{Type: "string"}
		for _, word := range value.Values() {
			schema.Enum = append(schema.Enum, word)
		}
		if t == reflect.TypeFor[object.Reason]() {
			schema.Enum = append(schema.Enum, "") // an accepted proof has none
		}
		return schema
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return &jsonschema.Schema{Type: "string"}
	case t.Kind() == reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case zero.CanInt() || zero.CanUint():
		return &jsonschema.Schema{Type: "integer"}
	case zero.CanFloat():
		return &jsonschema.Schema{Type: "number"}
	case t.Kind() == reflect.Pointer:
		return d.describe(t.Elem())
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return &jsonschema.Schema{Type: "array", Items: d.describe(t.Elem())}
	case t.Kind() == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: d.describe(t.Elem())}
	case t.Kind() == reflect.Struct:
		return d.describeStruct(t)
	}
	return &jsonschema.Schema{}
}

func (d *describer) describeStruct(t reflect.Type) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object"}
	if slices.Contains(d.within, t) {
		return schema // a tree is described one level deep
	}
	d.within = append(d.within, t)
	defer func() { d.within = d.within[:len(d.within)-1] }()
	schema.Properties = map[string]*jsonschema.Schema{}
	if d.closed {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	d.addFields(schema, t, true)
	return schema
}

// addFields adds t's own fields, then those of embedded structs that they do not hide.
func (d *describer) addFields(schema *jsonschema.Schema, t reflect.Type, alwaysPresent bool) {
	var embedded []reflect.Type
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			embedded = append(embedded, field.Type)
			continue
		}
		if name = cmp.Or(name, field.Name); name == "-" || !field.IsExported() || schema.Properties[name] != nil {
			continue
		}
		property := d.describe(field.Type)
		property.Description = d.docs.of(t, field.Name)
		if !strings.Contains(options, "omit") {
			if alwaysPresent {
				schema.Required = append(schema.Required, name)
			}
			if kind := field.Type.Kind(); property.Type != "" && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) {
				property.Type, property.Types = "", []string{property.Type, "null"}
			}
		}
		schema.Properties[name], schema.PropertyOrder = property, append(schema.PropertyOrder, name)
	}
	for _, inner := range embedded {
		if inner.Kind() == reflect.Pointer {
			d.addFields(schema, inner.Elem(), false)
		} else if inner.Kind() == reflect.Struct {
			d.addFields(schema, inner, alwaysPresent)
		}
	}
}
