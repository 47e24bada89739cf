package pack_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/pack"
)

func TestAFailedWriteLeavesTheOldFileAndNoDraft(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("cut off")
	path := filepath.Join(dir, strings.Repeat("é", 120))
	for _, outcome := range []error{nil, failure} {
		err := pack.ReplaceFile(path, 0o600, func(w io.Writer) error {
			_, _ = fmt.Fprint(w, outcome)
			return outcome
		})
		content, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(dir); !errors.Is(err, outcome) || string(content) != "<nil>" || len(entries) != 1 {
			t.Errorf("got %v, %q and %v", err, content, entries)
		}
	}
}
