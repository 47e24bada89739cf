package imports_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mathclaim/mcl/cmd/internal/mcltest"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
)

func TestEncodingSettlesACodePage(t *testing.T) {
	const erdos = "Erd\xf5s" // in Windows-1250
	user := mcltest.NewStore(t)
	user.Run("add", "target", "A target.")
	lesson := "---\nkind: concept\ntitle: A lesson\n---\nBy " + erdos + ".\n"
	for name, args := range map[string][]string{
		"claim":  {"import", "claims", user.Write("a.csv", "name,text\nclaim,"+erdos+"\n")},
		"book":   {"import", "bibtex", user.Write("a.bib", "@book{book, title = {"+erdos+"}}")},
		"lesson": {"pedagogy", "import", user.Write("lesson.md", lesson)},
		"unit":   {"pedagogy", "propose", "unit", user.Write("unit.md", erdos), "--kind", "explanation", "--title", "A unit", "--target", "target", "--audience", "school", "--objective", "See"},
	} {
		if out, notes, exit := user.Try(args...); exit != 0 || !strings.Contains(out+notes, "not UTF-8, so read as Windows-1252") {
			t.Errorf("%s gave no warning, and exit %d:\n%s%s", name, exit, out, notes)
		}
		if out, notes, _ := user.Try(append(args, "--encoding", "CP1250")...); strings.Contains(out+notes, "UTF-8") || !strings.Contains(user.Run("show", name), "Erdős") {
			t.Errorf("%s with --encoding:\n%s%s", name, out, notes)
		}
	}
	wantRefusal(t, user, "is not an encoding", "import", "claims", "a.csv", "--encoding", "klingon")
}

func TestUTF16ReadsLikeTheRestAndAnAttachmentKeepsItsBytes(t *testing.T) {
	user := mcltest.NewStore(t)
	wide := func(name, text string) string {
		return user.Write(name, Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))))
	}
	wide("mcl.toml", "license = 'MIT'\n")
	wide("policy.toml", "axioms = []\n")
	key := user.Key("bob")
	user.Run("trust", "add", "bob", wide("wide.pub", string(Must(os.ReadFile(key+".pub")))), "--role", "reviewer")
	user.Run("add", "c", "All is itself.", "--lean", wide("S.lean", "theorem t : ∀ n : Nat, n = n := sorry\n"))
	proof := wide("P.lean", "theorem t : ∀ n : Nat, n = n := fun _ => rfl\n")
	user.Run("check", "c", proof)
	user.Run("review", "c", "--accept", "--key", wide("wide", string(Must(os.ReadFile(key)))))
	user.Run("audit", "--policy", "policy.toml")
	if shown := user.Run("show", "c/lean"); statusOf(user, "c").Research != "proved" || !strings.Contains(shown, "∀ n : Nat") || !strings.Contains(user.Run("show", "c"), "MIT") {
		t.Error(shown)
	}

	var hashed struct{ CID string }
	user.JSON(&hashed, "hash-object", proof)
	user.Run("source", "propose", "file", "A file", "--file", proof)
	if !strings.HasPrefix(user.Run("cat-object", "--raw", hashed.CID), "\xff\xfet\x00") {
		t.Error("the attachment was decoded")
	}

	wide("mcl.toml", "\nlicense = MIT\n")
	wantRefusal(t, user, "mcl.toml: line 2:", "status", "c")
}

func TestAnUnknownEncodingIsRefusedByName(t *testing.T) {
	user := mcltest.NewStore(t)
	if _, stderr, exit := user.Try("import", "claims", user.Write("a.csv", "name,text\na,One\n"), "--encoding", "cp9999"); exit != 2 || !strings.Contains(stderr, `"cp9999" is not an encoding`) {
		t.Errorf("exit %d: %s", exit, stderr)
	}
}
