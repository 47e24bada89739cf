package catalog_test

import (
	"context"
	"encoding"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	_ "github.com/mathclaim/mcl/cmd/internal/porcelain/catalog"
	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// A world runs the registry's actions on one store, in this process.
type world struct {
	t      *testing.T
	host   *porcelain.Host
	dir    string
	random *rand.Rand
	// words, leanFiles and paths are what inputs are made of. The words for "" serve any field.
	words     map[string][]string
	leanFiles []string
	paths     []string
}

type args map[string]any

func newWorld(t *testing.T) *world {
	w := &world{t: t, host: &porcelain.Host{Lasting: true}, dir: filepath.Join(t.TempDir(), "store"), words: map[string][]string{}}
	w.host.Dispatch, w.host.Daemons = w.host.Execute, w
	porcelain.ServiceOf(w.host, porcelain.JudgeService, Pool) // Lean stays warm from one world to the next.
	ctx, stop := context.WithCancel(context.Background())
	Check(os.Mkdir(w.dir, 0o777))
	w.run("alice", "init", nil)
	t.Cleanup(func() { stop(); _ = w.host.CloseStores() })
	go w.host.RunJobs(ctx, Must(workspace.Find(w.dir)))
	return w
}

// Borrow and Stop implement [porcelain.Daemons]: the world's host is the only one that holds a store.
func (w *world) Borrow(context.Context, workspace.Root) (done func()) {
	Check(w.host.CloseStores())
	return func() {}
}

func (w *world) Stop(context.Context, workspace.Root) error { return w.host.CloseStores() }

func (w *world) caller(name string) work.Caller {
	return work.Caller{Dir: w.dir, Environ: append(os.Environ(), "MCL_NO_DAEMON=1"), Actor: object.Actor{Name: name}}
}

// try returns all that the caller is told, whether the action succeeds or not.
func (w *world) try(caller work.Caller, action string, input any) (told string, err error) {
	var streams strings.Builder
	request := porcelain.Request{Caller: caller, Display: porcelain.Display{JSON: true}, Action: action, Input: Must(json.Marshal(input))}
	reply, err := w.host.Execute(w.t.Context(), request, porcelain.Streams{Stdout: &streams, Stderr: &streams})
	if object.HasCode(err, "internal") {
		w.t.Errorf("%s %s: %v", action, request.Input, err)
	}
	if err != nil {
		return streams.String() + string(Must(json.Marshal(err))), err
	}
	return streams.String() + string(reply.JSON), nil
}

func (w *world) run(actor, action string, input args) string {
	w.t.Helper()
	told, err := w.try(w.caller(actor), action, input)
	if err != nil {
		w.t.Fatalf("%s %v: %s", action, input, told)
	}
	return told
}

// file writes beside the store, and returns the path.
func (w *world) file(name, content string) string {
	path := filepath.Join(filepath.Dir(w.dir), name)
	Check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// reviewer makes a trusted key, and returns its path.
func (w *world) reviewer(name string) string {
	_, path := NewKey(w.t)
	w.run("alice", "trust add", args{"principal": name, "key": string(Must(os.ReadFile(path + ".pub")))})
	return path
}

func (w *world) inStore(use func(*work.Store)) {
	Check(w.host.Session(w.t.Context(), w.caller("alice"), porcelain.Streams{}, func(s *porcelain.Session) error { use(s.Store); return nil }))
}

// versions returns every version of the entities of some kinds.
func (w *world) versions(kinds ...object.Kind) (all []object.Record) {
	w.inStore(func(s *work.Store) {
		for _, kind := range kinds {
			for id, err := range s.View.Entities(kind) {
				all = append(all, Must(s.View.Versions(Must(id, err)))...)
			}
		}
	})
	return all
}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }

// invent makes an input from the action's own description: all that it requires, and some of the rest.
func (w *world) invent(action *porcelain.Action, forAgent bool) any {
	input := action.NewInput()
	for _, field := range action.Fields() {
		odds := 8
		if field.Required {
			odds = 1
		} else if field.Arg != "" || len(w.words[field.Name]) > 0 || field.Element() == reflect.TypeFor[work.File]() {
			odds = 2
		}
		if forAgent && !field.ForAgents || w.random.IntN(odds) > 0 && (field.Name != "ref" || w.random.IntN(8) == 0) {
			continue
		}
		value := field.In(input)
		if value.Kind() == reflect.Slice {
			value.Set(reflect.MakeSlice(value.Type(), 1, 1))
			value = value.Index(0)
		}
		w.fill(field, value)
	}
	return input
}

func (w *world) fill(field porcelain.Field, value reflect.Value) {
	switch typed := value.Addr().Interface().(type) {
	case *work.File:
		*typed = Lean(pick(w, w.leanFiles))
	case *work.Path:
		*typed = work.Path(pick(w, append(w.paths, filepath.Join(filepath.Dir(w.dir), fmt.Sprint("new-", w.random.Uint32())))))
	case encoding.TextUnmarshaler: // a time, a size or a CID, which may stay as it is
	case *bool:
		*typed = true
	default:
		switch {
		case field.Enum != nil:
			value.SetString(pick(w, field.Enum))
		case value.CanInt():
			value.SetInt(int64(w.random.IntN(4)))
		case len(w.words[field.Name]) > 0:
			value.SetString(pick(w, w.words[field.Name]))
		case value.Kind() == reflect.String:
			value.SetString(pick(w, w.words[""]))
		}
	}
}
