package main

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mathclaim/mcl/cmd/internal/api"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work/proofs"
)

const openAPIFile = "cmd/internal/api/openapi.json"

// These are the parts of OpenAPI 3.1 that the checking service needs.
type (
	operation struct {
		Summary     string                `json:"summary"`
		Security    []map[string][]string `json:"security,omitempty"`
		Parameters  []parameter           `json:"parameters,omitempty"`
		RequestBody *body                 `json:"requestBody,omitempty"`
		Responses   map[string]body       `json:"responses"`
	}
	parameter struct {
		Name        string            `json:"name"`
		In          string            `json:"in"`
		Description string            `json:"description"`
		Schema      jsonschema.Schema `json:"schema"`
	}
	body struct {
		Description string  `json:"description"`
		Content     content `json:"content"`
	}
	content map[string]media
	media   struct {
		Schema *jsonschema.Schema `json:"schema"`
	}
)

func openAPI(root string) ([]byte, error) {
	docs := &comments{root: root, byPackage: map[string]map[string]string{}}
	schemas := map[string]*jsonschema.Schema{}
	for name, t := range map[string]reflect.Type{
		"Line": reflect.TypeFor[proofs.Line](), "Answer": porcelain.Lookup(porcelain.CheckLineStep).OutputType(),
		"TryRequest": reflect.TypeFor[api.TryRequest](), "Tried": porcelain.Lookup("try").OutputType(),
		"KiminaCheck": reflect.TypeFor[api.KiminaCheck](), "KiminaVerify": reflect.TypeFor[api.KiminaVerify](),
		"KiminaReply": reflect.TypeFor[api.KiminaReply](), "Health": reflect.TypeFor[api.Health](), "Error": reflect.TypeFor[errorReply](),
	} {
		schemas[name] = (&describer{docs: docs}).describe(t)
	}
	ref := func(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/components/schemas/" + name} }
	one := func(name string) content { return content{"application/json": {ref(name)}} }
	many := func(name string) content {
		either := &jsonschema.Schema{OneOf: []*jsonschema.Schema{ref(name), {Type: "array", Items: ref(name)}}}
		return content{"application/x-ndjson": {ref(name)}, "application/json": {either}}
	}
	token := []map[string][]string{{"token": {}}, {}}
	post := func(summary string, request, reply content) operation {
		return operation{Summary: summary, Security: token, RequestBody: &body{"The request.", request}, Responses: map[string]body{
			"200": {"The answer.", reply}, "400": {"The request cannot be read.", one("Error")}, "401": {"The token is missing or wrong.", one("Error")},
			"413": {"The request is too large.", one("Error")}, "429": {"The queue is full.", one("Error")},
		}}
	}
	get := func(summary string, reply content) operation {
		return operation{Summary: summary, Responses: map[string]body{"200": {"The answer.", reply}}}
	}
	check := post("Judge proofs of statements, as mcl check --batch does", many("Line"), many("Answer"))
	check.Parameters = []parameter{{"unordered", "query", "Give each answer as soon as it is ready.", jsonschema.Schema{Type: "boolean"}}}
	try := post("Run Lean text, and get its messages and the goal at each sorry", one("TryRequest"), one("Tried"))
	try.Responses["422"] = body{"It ran out of time or memory.", one("Error")}
	verify := post("Check files that have no separate statement, by Kimina's older protocol", one("KiminaVerify"), one("KiminaReply"))
	metrics := get("Counters and gauges, in Prometheus's format", content{"text/plain": {&jsonschema.Schema{Type: "string"}}})
	metrics.Security, metrics.Responses["401"] = token, check.Responses["401"]

	var document struct {
		OpenAPI string                          `json:"openapi"`
		Info    map[string]string               `json:"info"`
		Paths   map[string]map[string]operation `json:"paths"`
		Parts   struct {
			Schemas  map[string]*jsonschema.Schema `json:"schemas"`
			Security map[string]map[string]string  `json:"securitySchemes"`
		} `json:"components"`
	}
	document.OpenAPI, document.Info = "3.1.0", map[string]string{"title": "mcl's checking service", "version": "1"}
	document.Parts.Schemas, document.Parts.Security = schemas, map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	document.Paths = map[string]map[string]operation{
		"/v1/check": {"post": check}, "/v1/try": {"post": try}, "/verify": {"post": verify}, "/one_pass_verify_batch": {"post": verify},
		"/api/check":    {"post": post("Check files that have no separate statement, by Kimina's protocol", one("KiminaCheck"), one("KiminaReply"))},
		"/health":       {"get": get("Say that the server is up", one("Health"))},
		"/metrics":      {"get": metrics},
		"/openapi.json": {"get": get("This document", content{"application/json": {&jsonschema.Schema{Type: "object"}}})},
	}
	encoded, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return nil, err
	}
	return append(encoded, '\n'), docs.err
}
