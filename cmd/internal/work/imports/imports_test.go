package imports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	table "github.com/mathclaim/mcl/cmd/internal/ingest/claims"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/imports"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

func importTable(t *testing.T, s *work.Store, name, content string, options ingest.Options) (imports.Imported, error) {
	path := filepath.Join(s.Dir, name)
	Check(os.WriteFile(path, []byte(content), 0o600))
	return imports.Import(t.Context(), s, table.Format, work.Path(path), options)
}

func textOf(s *work.Store, name string) string {
	return Must(object.Load[*object.Claim](s.View, Must(s.Head(name)).Body)).Text
}

func TestTablesAsPeopleSaveThemReadAlike(t *testing.T) {
	const clean = "name,text,tags\nétoile,\"One, \"\"two\"\"\nthree\",a;b\nodd,\"\"\"Odd\"\" is not even\",\n"
	saved := func(as encoding.Encoding) string { return Must(as.NewEncoder().String(clean)) }
	s := NewStore(t)
	Must(importTable(t, s, "clean.csv", clean, ingest.Options{}))
	for name, text := range map[string]string{
		"bom.csv":       "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"two-boms.csv":  "\uFEFF\uFEFF" + clean,
		"cr.csv":        strings.ReplaceAll(clean, "\n", "\r"),
		"utf16.csv":     saved(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"utf16be.txt":   saved(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"windows.csv":   saved(charmap.Windows1252),
		"semicolon.CSV": "My claims;;\n\n TAGS ; Name;Text;\n\"a;b\";étoile;\"One, \"\"two\"\"\nthree\";\n;;;\n;odd;\"Odd\" is not even;\n",
		"lines.jsonl":   `{"Name":"étoile","text":"One, \"two\"\nthree","tags":["a","b"]}` + "\n\n" + `{"name":"odd","text":"\"Odd\" is not even","tags":null}`,
		"array.json":    `{"claims":[{"name":"étoile","text":"One, \"two\"\nthree","tags":"a, b"},{"name":"odd","text":"\"Odd\" is not even"}]}`,
		"list.yml":      "- name: étoile\n  text: |\n    One, \"two\"\n    three\n  tags: [a, b]\n- {name: odd, text: '\"Odd\" is not even'}\n",
	} {
		// Only the file itself is new.
		result := Must(importTable(t, s, name, text, ingest.Options{}))
		if result.Unchanged != 2 || result.Updated != 0 || result.Added != 1 || (len(result.Warnings) == 1) != (name == "windows.csv") {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestAGuessedCodePageWarnsAndANamedOneDoesNot(t *testing.T) {
	s, content := NewStore(t), Must(charmap.Windows1250.NewEncoder().String("name,text\na,Erdős\n"))
	if warnings := Must(importTable(t, s, "a.txt", content, ingest.Options{})).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "a.txt: not UTF-8") {
		t.Errorf("%q", warnings)
	}
	if warnings := Must(importTable(t, s, "a.txt", content, ingest.Options{Encoding: "cp1250"})).Warnings; len(warnings) > 0 || textOf(s, "a") != "Erdős" {
		t.Errorf("%q, with the warnings %q", textOf(s, "a"), warnings)
	}
}

func TestAMarkdownTableLosesItsRule(t *testing.T) {
	s := NewStore(t)
	result := Must(importTable(t, s, "table.md", string(Must(os.ReadFile("testdata/table.md"))), ingest.Options{}))
	if result.Counts["claims"] != 2 || len(result.Warnings) > 0 || textOf(s, "a") != "One" || textOf(s, "b") != "Two" {
		t.Errorf("%+v", result)
	}
	result = Must(importTable(t, s, "bare.md", "name | text\n:-- | --:\nc | \"2\" \\| 4\n", ingest.Options{}))
	if result.Counts["claims"] != 1 || textOf(s, "c") != `"2" | 4` {
		t.Errorf("%q: %+v", textOf(s, "c"), result)
	}
}

func TestAShortLastRowWarns(t *testing.T) {
	result := Must(importTable(t, NewStore(t), "cut-off.csv", string(Must(os.ReadFile("testdata/cut-off.csv"))), ingest.Options{}))
	if result.Counts["claims"] != 2 || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "cut-off.csv:3: the last row is short") {
		t.Errorf("%+v", result)
	}
}

func TestABrokenTableWritesNothing(t *testing.T) {
	s := NewStore(t)
	_, err := importTable(t, s, "a.csv", "name,text\na,One\nb,\n", ingest.Options{})
	Refused(t, "broken_record", err)
	_, err = s.Head("a")
	Refused(t, object.CodeNotFound, err)
	_, err = imports.Import(t.Context(), s, table.Format, "-", ingest.Options{})
	Refused(t, work.CodeUsage, err)
}
