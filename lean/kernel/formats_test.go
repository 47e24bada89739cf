package kernel

import (
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/lean/kernel/internal/codec"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/object"
)

func documented(t *testing.T) (page, terms string) {
	t.Helper()
	content, err := os.ReadFile("../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	page = strings.ReplaceAll(string(content), "\r\n", "\n")
	_, terms, _ = strings.Cut(page, "```ndjson\n")
	terms, _, _ = strings.Cut(terms, "```")
	return page, terms
}

func noModules() *Library { return &Library{closure: new(olean.Closure)} }

func TestDocumentedVectors(t *testing.T) {
	page, terms := documented(t)
	expect := func(of, value string) {
		if row := "| " + of + " | `" + value + "` |"; !strings.Contains(page, row) {
			t.Errorf("docs/formats.md lacks the row\n%s", row)
		}
	}
	states, _, err := noModules().Hash(t.Context(), []byte(terms), "s")
	if err != nil {
		t.Fatal(err)
	}
	expect("the statement hash of the type of `s`", states.Statement)
	expect("its meaning hash", states.Meaning)

	s, err := noModules().read([]byte(terms), "s")
	if err != nil {
		t.Fatal(err)
	}
	own, _ := s.reached()
	for _, d := range own {
		data, err := codec.NewEncoder(s.store).Append(nil, d)
		if err != nil {
			t.Fatal(err)
		}
		expect("the encoding of `"+s.store.NameString(d.Name())+"`", hex.EncodeToString(data))
	}
	if len(own) != 4 {
		t.Errorf("the vectors have %d declarations", len(own))
	}
}

func TestRulesOfTerms(t *testing.T) {
	_, terms := documented(t)
	const (
		private = `{"in":20,"str":{"pre":11,"str":"MclSubmission"}}` + "\n" + `{"in":21,"num":{"i":0,"pre":20}}` + "\n" + `{"in":22,"str":{"pre":21,"str":"s"}}` + "\n" + `{"in":23,"str":{"pre":21,"str":"w"}}` + "\n"
		rest    = `,"levelParams":[],"type":19,"isUnsafe":false,"all":[],"value":`
	)
	for name, test := range map[string]struct{ more, theorem, refusal string }{
		"an axiom":                {"", "s", ""},
		"a private theorem":       {private + `{"thm":{"name":23` + rest + "20}}", "w", ""},
		"junk that is not used":   {private + `{"thm":{"name":23` + rest + "0}}", "s", ""},
		"a wrong proof":           {private + `{"thm":{"name":23` + rest + "7}}", "w", "is expected"},
		"no theorem":              {"", "absent", "no declaration named absent"},
		"no proposition":          {"", "P", "not a proposition"},
		"a name twice":            {`{"axiom":{"name":15` + rest + "0}}", "s", "declared twice"},
		"a private look-alike":    {private + `{"axiom":{"name":22` + rest + "0}}", "s", "both privately and publicly"},
		"a theorem citing itself": {private + `{"ie":21,"const":{"name":23,"us":[]}}` + "\n" + `{"thm":{"name":23` + rest + "21}}", "w", "not declared before it"},
	} {
		input := terms + `{"ie":20,"const":{"name":15,"us":[]}}` + "\n" + test.more
		found, err := noModules().CheckTheorem(t.Context(), []byte(input), test.theorem, Options{})
		switch {
		case err != nil:
			t.Errorf("%s: %v", name, err)
		case test.refusal == "":
			if found.Report.Outcome != object.Accepted || len(found.Axioms) != 2 || found.Axioms[1] != (object.Axiom{Name: "s", Hash: found.Proves}) {
				t.Errorf("%s: got %+v", name, found)
			}
		case found.Report.Outcome != object.Rejected || !strings.Contains(found.Report.Failures[0].Reason, test.refusal) || found.Proves != "":
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestExportMustHoldItsTheorem(t *testing.T) {
	_, terms := documented(t)
	if err := WriteExport(new(strings.Builder), strings.NewReader(terms), "absent"); err == nil || !strings.Contains(err.Error(), "do not declare absent") {
		t.Errorf("got %v", err)
	}
}
