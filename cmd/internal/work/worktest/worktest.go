// Package worktest gives a service's tests a real store and a real judge, in their own process.
package worktest

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Must returns a value, and ends the test with a panic if there is an error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check is [Must] for a bare error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Refused fails the test unless err has that code.
func Refused(t testing.TB, code string, err error) {
	t.Helper()
	if err == nil || work.AsError(err).Code != code {
		t.Fatalf("got %v, want the error %s", err, code)
	}
}

// NewStore returns alice's hold on an empty store.
func NewStore(t testing.TB) *work.Store { return NewStoreIn(t, t.TempDir()) }

// NewStoreIn is [NewStore] in a folder that may hold a project.
func NewStoreIn(t testing.TB, dir string) *work.Store {
	t.Helper()
	open := Must(workspace.Open(Must(workspace.Create(dir, verify.DefaultPolicy())), false))
	t.Cleanup(func() { _ = open.Close() })
	return attach(open, work.Caller{Dir: dir, Environ: os.Environ(), Actor: object.Actor{Name: "alice"}})
}

func attach(open *workspace.Workspace, caller work.Caller) *work.Store {
	s := work.NewStore(caller, io.Discard)
	Check(s.Attach(open))
	return s
}

// As returns a fresh hold on the same store, for another person.
func As(s *work.Store, name string) *work.Store {
	return attach(s.Workspace, work.Caller{Dir: s.Dir, Environ: s.Environ, Actor: object.Actor{Name: name}})
}

// AsAgent is [As] for a caller over MCP.
func AsAgent(s *work.Store, name string) *work.Store {
	return attach(s.Workspace, work.Caller{Dir: s.Dir, Environ: s.Environ, Actor: object.Actor{Name: name, Kind: object.Model}, Agent: true})
}

// Pool keeps Lean warm for all tests of a package. Its processes end with this one.
var Pool = sync.OnceValue(func() *judge.Pool { return judge.NewPool(workspace.Config{}) })

// Judge returns the judge for a store's caller. It needs Lean.
func Judge(s *work.Store) *judge.Judge { return Pool().Judge(s, judge.Limits{}) }

// Lean returns text as a file.
func Lean(text string) work.File { return work.File{Name: "Test.lean", Data: []byte(text)} }

// NewKey returns a key, and the path of its file.
func NewKey(t testing.TB) (ssh.Signer, string) {
	path := filepath.Join(t.TempDir(), "key")
	Check(workspace.NewKeyFile(path))
	return Must(ssh.ParsePrivateKey(Must(os.ReadFile(path)))), path
}

// Trust gives a new key a role in the store's policy.
func Trust(t testing.TB, s *work.Store, principal string, role verify.Role) ssh.Signer {
	key, _ := NewKey(t)
	Check(s.ChangePolicy(func(policy *verify.Policy) error {
		policy.Keys = append(policy.Keys, verify.TrustedKey{Principal: principal, Role: role, Kind: object.Process, Key: object.KeyOf(key.PublicKey())})
		return nil
	}))
	return key
}
