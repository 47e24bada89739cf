package golden

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	"github.com/mathclaim/mcl/object"
)

func schemaPath(name string) string {
	return filepath.Join(mcltest.Checkout(), "schemas", name+".schema.json")
}

func schemaAt(t *testing.T, name string) *jsonschema.Resolved {
	t.Helper()
	text, err := os.ReadFile(schemaPath(name))
	must(t, err)
	var schema jsonschema.Schema
	must(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	return resolved
}

// A document is a JSON object whose fields the test must not know in advance.
type document = map[string]any

func viewOf(t *testing.T, value any) (view document) {
	t.Helper()
	encoded, err := json.Marshal(value)
	must(t, err)
	must(t, json.Unmarshal(encoded, &view))
	return view
}

// try runs mcl with --json, and holds the reply to its schema if it has one.
func try(t *testing.T, user *mcltest.User, args ...string) (reply document, exit int) {
	t.Helper()
	stdout, stderr, exit := user.Try(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &reply); err != nil {
		t.Fatalf("mcl %q: %v\n%s%s", args, err, stdout, stderr)
	}
	names := []string{args[0], args[0] + "-" + args[min(1, len(args)-1)]}
	if reply["error"] != nil {
		names = []string{"error"}
	}
	for _, name := range names {
		if _, err := os.Stat(schemaPath("results/" + name)); err != nil {
			continue
		}
		if err := schemaAt(t, "results/"+name).Validate(reply); err != nil {
			t.Errorf("mcl %q: %v", args, err)
		}
	}
	return reply, exit
}

// ask is try for a command that must succeed.
func ask(t *testing.T, user *mcltest.User, args ...string) document {
	t.Helper()
	reply, exit := try(t, user, args...)
	if exit != 0 {
		t.Fatalf("mcl %q: exit %d: %v", args, exit, reply)
	}
	return reply
}

func TestASchemaRefusesAWrongBody(t *testing.T) {
	schema := schemaAt(t, "version")
	version := &object.Version{Of: object.KindClaim, Body: object.NewBlock(object.DagCBOR, []byte{0xa0}).CID}
	must(t, schema.Validate(viewOf(t, version)))
	for field, wrong := range map[string]any{"body": "Qm", "time": 12, "training": "always", "colour": "red", "actor": document{}} {
		view := viewOf(t, version)
		if view[field] = wrong; schema.Validate(view) == nil {
			t.Errorf("%s: %v passed", field, wrong)
		}
	}
}
