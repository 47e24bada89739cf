package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func add(s *work.Store, name string) {
	Check(s.Write(func(w *work.Writer) error {
		_, err := w.Put(work.Draft{Name: name, Body: &object.Claim{Text: name}})
		return err
	}))
}

func TestLostWritesAreRememberedAndStartANewJournal(t *testing.T) {
	s, earlier := NewStore(t), t.TempDir()
	add(s, "kept")
	Reopen(s, func() { Check(os.CopyFS(earlier, os.DirFS(s.Root.Path("db")))) })
	add(s, "lost")
	Check(s.Workspace.CheckJournal())
	journal := s.Workspace.Store.JournalID()
	Reopen(s, func() {
		Check(os.RemoveAll(s.Root.Path("db")))
		Check(os.CopyFS(s.Root.Path("db"), os.DirFS(earlier)))
	})
	add(s, "later")
	Refused(t, workspace.CodeLostWrites, s.Workspace.CheckJournal())
	if s.Workspace.Store.JournalID() == journal {
		t.Error("the journal was forked")
	}
}

func TestAStoreThatLacksItsOwnFilesFailsClosed(t *testing.T) {
	root := Must(workspace.Create(t.TempDir(), verify.DefaultPolicy()))
	Check(os.Remove(root.PolicyPath()))
	_, err := root.Policy()
	Refused(t, "policy_unreadable", err)
	Check(os.WriteFile(root.Path("keys", "journal"), []byte("no key"), 0o600))
	_, err = root.JournalKey()
	Refused(t, "key_unreadable", err)
	for format, code := range map[string]string{"": refs.CodeDamaged, "0": refs.CodeDamaged, "999": "newer_store"} {
		Check(os.WriteFile(root.Path("format"), []byte(format), 0o600))
		_, err = workspace.Open(root, true)
		Refused(t, code, err)
	}
}

func TestAStoreWithNoFormatIsDamagedAndNotPassedOver(t *testing.T) {
	outer := Must(workspace.Create(t.TempDir(), verify.DefaultPolicy()))
	killed := filepath.Join(string(outer), "inner", ".mcl-new-1")
	Check(os.MkdirAll(killed, 0o700))
	inner := Must(workspace.Create(filepath.Dir(killed), verify.DefaultPolicy()))
	if _, err := os.Stat(killed); err == nil {
		t.Error("the draft of a killed command is still there")
	}
	Check(os.Remove(inner.Path("format")))
	_, err := workspace.Open(Must(workspace.Find(string(inner))), true)
	Refused(t, refs.CodeDamaged, err)
}

func TestASettingIsReadOrRefusedWithItsLine(t *testing.T) {
	dir := t.TempDir()
	read := func(setting string) (workspace.Config, error) {
		Check(os.WriteFile(filepath.Join(dir, "mcl.toml"), []byte("[check]\n"+setting), 0o600))
		return workspace.Root(dir).Config()
	}
	if got := Must(read(`timeout = "90"`)).Check.Timeout.Duration; got != 90*time.Second {
		t.Errorf("got %s", got)
	}
	for _, setting := range []string{`timeout = "-1s"`, `timeout = "soon"`, `memory = "lots"`, `job = 2`} {
		_, err := read(setting)
		if Refused(t, "invalid_config", err); !strings.Contains(err.Error(), "mcl.toml: line 2") {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
