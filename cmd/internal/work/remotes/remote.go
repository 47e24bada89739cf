// Package remotes keeps stores in step: push, fetch, clone, merging what was edited in two places, and takedowns.
package remotes

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
)

const (
	remoteTable   = "remotes"       // name: a remote, as JSON
	memoryTable   = "remote-memory" // location: a memory, as JSON
	defaultRemote = "origin"
)

// A Remote is a named place. Only one that is marked Restricted is sent restricted bodies.
type Remote struct {
	Name       string `json:"name"`
	URL        string `json:"url"`
	Restricted bool   `json:"restricted"`
}

func (r Remote) shown() Remote {
	r.URL = transport.Redact(r.URL)
	return r
}

// Add names a remote, or changes the one of that name.
func Add(s *work.Store, in Remote) (Remote, error) {
	if object.CheckName(in.Name) != nil || strings.ContainsAny(in.Name, `/\:`) {
		return Remote{}, work.Usagef("%q cannot name a remote: it could be taken for an address", in.Name)
	}
	if err := transport.CheckLocation(in.URL); err != nil {
		return Remote{}, err
	}
	added := Remote{in.Name, locate(s, in.URL), in.Restricted}
	return added.shown(), s.SaveLocal(remoteTable, []byte(added.Name), added)
}

// Listed holds the named remotes.
type Listed struct {
	Remotes []Remote `json:"remotes"`
}

func namedRemotes(store *refs.Reader) ([]Remote, error) {
	remotes := []Remote{}
	for row, err := range store.Local(remoteTable).Scan(nil) {
		if err != nil {
			return nil, err
		}
		var r Remote
		if err := json.Unmarshal(row.Value, &r); err != nil {
			return nil, err
		}
		remotes = append(remotes, r)
	}
	return remotes, nil
}

// List returns the named remotes, without their passwords.
func List(s *work.Store) (Listed, error) {
	remotes, err := namedRemotes(s.View.Reader)
	for i, r := range remotes {
		remotes[i] = r.shown()
	}
	return Listed{remotes}, err
}

// Removed names the remote that was forgotten.
type Removed struct {
	Removed string `json:"removed"`
}

// Remove forgets a name.
func Remove(s *work.Store, name string) (Removed, error) {
	return Removed{name}, s.Write(func(w *work.Writer) error {
		if _, found, err := w.Local(remoteTable).Get([]byte(name)); err != nil {
			return err
		} else if !found {
			return noSuchRemote(name)
		}
		return w.Tx.WriteLocal(remoteTable).Delete([]byte(name))
	})
}

func noSuchRemote(name string) error {
	return object.Errorf(object.BadInput, object.CodeNotFound, "there is no remote named %s", name).
		WithObject(name).WithRemedy("give a folder or a URL, or name one with `mcl remote add NAME URL`")
}

// locate makes a folder absolute, so that it means the same from anywhere.
func locate(s *work.Store, location string) string {
	switch {
	case !transport.IsFolder(location):
		return location
	case filepath.IsAbs(location):
		return filepath.Clean(location)
	}
	return filepath.Join(s.Dir, location)
}

// resolve reads a REMOTE argument: a configured name, a URL or a folder.
func resolve(s *work.Store, word string) (Remote, error) {
	name := word
	if word == "" {
		name = defaultRemote
	}
	if named, found, err := work.ReadLocal[Remote](s.View, remoteTable, []byte(name)); found || err != nil {
		return named, err
	}
	if word == "" {
		return Remote{}, noSuchRemote(defaultRemote)
	}
	return Remote{Name: transport.Redact(word), URL: locate(s, word)}, transport.CheckLocation(word)
}

// Locations replaces each remote's name among words by its URL. With no words, it lists every remote.
func Locations(store *refs.Reader, words []string) ([]string, error) {
	remotes, err := namedRemotes(store)
	locations := slices.Clone(words)
	for _, named := range remotes {
		if at := slices.Index(words, named.Name); at >= 0 {
			locations[at] = named.URL
		} else if len(words) == 0 {
			locations = append(locations, named.URL)
		}
	}
	return locations, err
}
