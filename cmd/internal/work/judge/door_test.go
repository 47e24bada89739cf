package judge_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
)

// The compiler cannot keep a package from starting a checker of its own, or from opening a file.
func TestOnlyTheJudgeAsksLeanAndHoldsTheKey(t *testing.T) {
	internal := os.DirFS("../..")
	for pattern, want := range map[string][]string{
		`\blean\.(NewJudge\(|Request\{|Replay\{)`: {"work/judge"},
		// The workspace makes the key, and tells its public half.
		`"keys", "verifier"|\bverifierKey\b`: {"work/judge", "workspace"},
	} {
		var found []string
		uses := regexp.MustCompile(pattern)
		Check(fs.WalkDir(internal, ".", func(name string, _ fs.DirEntry, err error) error {
			if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") && uses.Match(Must(fs.ReadFile(internal, name))) {
				found = append(found, path.Dir(name))
			}
			return err
		}))
		if found = slices.Compact(found); !slices.Equal(found, want) {
			t.Errorf("%s is in %v, want %v", pattern, found, want)
		}
	}
}
