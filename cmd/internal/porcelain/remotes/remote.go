package remotes

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "remote add", Needs: porcelain.Needs{Store: porcelain.Writes},
		Summary: "Name a place to push to and fetch from",
		Help: `A remote is a folder, host:path or ssh://host/path, s3://bucket/path, or, for reading only,
an http(s) address. Adding a name again changes its address and its mark.

Restricted bodies go only to a remote that was added with --restricted.`,
		Example: "mcl remote add origin lab.example.org:claims\nmcl remote add vault /mnt/vault --restricted",
	}, addRemote)
	porcelain.Register(porcelain.Action{
		Name: "remote list", Needs: porcelain.Needs{Store: porcelain.Reads},
		Summary: "List the named remotes", Example: "mcl remote list",
	}, listRemotes)
	porcelain.Register(porcelain.Action{
		Name: "remote remove", Needs: porcelain.Needs{Store: porcelain.Writes},
		Summary: "Forget a remote's name", Help: "Nothing is deleted there or here.", Example: "mcl remote remove origin",
	}, removeRemote)
}

const (
	remoteTable   = "remotes"       // name: a remote, as JSON
	memoryTable   = "remote-memory" // location: a memory, as JSON
	defaultRemote = "origin"
)

type remote struct {
	Name       string `json:"name"`
	URL        string `json:"url"`
	Restricted bool   `json:"restricted"`
}

func (r remote) shown() remote {
	r.URL = transport.Redact(r.URL)
	return r
}

func (r remote) Text(p *porcelain.Printer) { remoteList{[]remote{r}}.Text(p) }

type addInput struct {
	Name       string `json:"name" arg:"NAME" help:"what to call it"`
	URL        string `json:"url" arg:"URL" help:"where it is"`
	Restricted bool   `json:"restricted" help:"let it hold restricted bodies"`
}

func addRemote(_ context.Context, s *porcelain.Session, in addInput) (remote, error) {
	if object.CheckName(in.Name) != nil || strings.ContainsAny(in.Name, `/\:`) {
		return remote{}, work.Usagef("%q cannot name a remote: it could be taken for an address", in.Name)
	}
	if err := transport.CheckLocation(in.URL); err != nil {
		return remote{}, err
	}
	added := remote{in.Name, locate(s, in.URL), in.Restricted}
	return added.shown(), saveRow(s, remoteTable, added.Name, added)
}

type remoteList struct {
	Remotes []remote `json:"remotes"`
}

func (l remoteList) Text(p *porcelain.Printer) {
	var rows [][]any
	for _, r := range l.Remotes {
		row := []any{r.Name, r.URL}
		if r.Restricted {
			row = append(row, p.Warn("holds restricted bodies"))
		}
		rows = append(rows, row)
	}
	p.Table(rows)
}

func namedRemotes(s *porcelain.Session) ([]remote, error) {
	remotes := []remote{}
	for row, err := range s.View.Local(remoteTable).Scan(nil) {
		if err != nil {
			return nil, err
		}
		var r remote
		if err := json.Unmarshal(row.Value, &r); err != nil {
			return nil, err
		}
		remotes = append(remotes, r)
	}
	return remotes, nil
}

func listRemotes(_ context.Context, s *porcelain.Session, _ struct{}) (remoteList, error) {
	remotes, err := namedRemotes(s)
	for i, r := range remotes {
		remotes[i] = r.shown()
	}
	return remoteList{remotes}, err
}

type removeInput struct {
	Name string `json:"name" arg:"NAME" help:"the remote"`
}

type removeOutput struct {
	Removed string `json:"removed"`
}

func removeRemote(_ context.Context, s *porcelain.Session, in removeInput) (removeOutput, error) {
	return removeOutput{in.Name}, s.Write(func(w *work.Writer) error {
		if _, found, err := w.Local(remoteTable).Get([]byte(in.Name)); err != nil {
			return err
		} else if !found {
			return noSuchRemote(in.Name)
		}
		return w.Tx.WriteLocal(remoteTable).Delete([]byte(in.Name))
	})
}

func noSuchRemote(name string) error {
	return object.Errorf(object.BadInput, object.CodeNotFound, "there is no remote named %s", name).
		WithObject(name).WithRemedy("give a folder or a URL, or name one with `mcl remote add NAME URL`")
}

// locate makes a folder absolute, so that it means the same from anywhere.
func locate(s *porcelain.Session, location string) string {
	switch {
	case !transport.IsFolder(location):
		return location
	case filepath.IsAbs(location):
		return filepath.Clean(location)
	}
	return filepath.Join(s.Dir, location)
}

// resolve reads a REMOTE argument: a configured name, a URL or a folder.
func resolve(s *porcelain.Session, word string) (remote, error) {
	name := word
	if word == "" {
		name = defaultRemote
	}
	var named remote
	if found, err := loadRow(s, remoteTable, name, &named); found || err != nil {
		return named, err
	}
	if word == "" {
		return remote{}, noSuchRemote(defaultRemote)
	}
	return remote{Name: transport.Redact(word), URL: locate(s, word)}, transport.CheckLocation(word)
}

func loadRow(s *porcelain.Session, table, key string, into any) (bool, error) {
	row, found, err := s.View.Local(table).Get([]byte(key))
	if found {
		err = json.Unmarshal(row, into)
	}
	return found, err
}

func saveRow(s *porcelain.Session, table, key string, value any) error {
	row, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.Workspace.Store.Update(refs.UpdateOptions{DryRun: s.DryRun}, func(tx *refs.Tx) error {
		return tx.WriteLocal(table).Set([]byte(key), row)
	})
}
