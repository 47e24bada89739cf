package imports_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/mcltest"
)

func TestTablesAsPeopleSaveThemReadAlike(t *testing.T) {
	const clean = "name,text,tags\nétoile,\"One, \"\"two\"\"\nthree\",a;b\nodd,\"\"\"Odd\"\" is not even\",\n"
	saved := func(as encoding.Encoding) string {
		text, err := as.NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	user := mcltest.NewStore(t)
	user.Run("import", "claims", user.Write("clean.csv", clean))
	for name, text := range map[string]string{
		"bom.csv":       "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"cr.csv":        strings.ReplaceAll(clean, "\n", "\r"),
		"utf16.csv":     saved(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"utf16be.txt":   saved(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"windows.csv":   saved(charmap.Windows1252),
		"semicolon.CSV": "My claims;;\n\n TAGS ; Name;Text;\n\"a;b\";étoile;\"One, \"\"two\"\"\nthree\";\n;;;\n;odd;\"Odd\" is not even;\n",
		"lines.jsonl":   `{"Name":"étoile","text":"One, \"two\"\nthree","tags":["a","b"]}` + "\n\n" + `{"name":"odd","text":"\"Odd\" is not even","tags":null}`,
		"array.json":    `{"claims":[{"name":"étoile","text":"One, \"two\"\nthree","tags":"a, b"},{"name":"odd","text":"\"Odd\" is not even"}]}`,
		"list.yml":      "- name: étoile\n  text: |\n    One, \"two\"\n    three\n  tags: [a, b]\n- {name: odd, text: '\"Odd\" is not even'}\n",
	} {
		var result ingest.Result
		// Only the file itself is new.
		if user.JSON(&result, "import", "claims", user.Write(name, text)); result.Unchanged != 2 || result.Updated != 0 || result.Added != 1 {
			t.Errorf("%s: %+v", name, result)
		}
	}
}

func TestAKilledImportIsFinishedByRunningItAgain(t *testing.T) {
	const claims = 13000
	var table strings.Builder
	table.WriteString("name,text\n")
	for i := range claims {
		fmt.Fprintf(&table, "c%d,Claim %[1]d.\n", i)
	}
	user := mcltest.NewStore(t)
	path := user.Write("many.csv", table.String())
	// Each try lives longer than the last, so some die while reading and some while writing.
	for wait := 100 * time.Millisecond; ; wait *= 2 {
		command := user.Command("import", "claims", path)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		timer := time.AfterFunc(wait, func() { _ = command.Process.Kill() })
		err := command.Wait()
		if inTime := timer.Stop(); inTime && err != nil {
			t.Fatal(err)
		} else if err == nil {
			break
		}
	}
	var stats struct{ Entities map[string]int }
	if user.JSON(&stats, "stats"); stats.Entities["claim"] != claims {
		t.Errorf("the store has %d claims, want %d", stats.Entities["claim"], claims)
	}
	user.Run("fsck")
}
