package claims

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Marks say how an entity may be used.
type Marks struct {
	License    string
	Restricted bool
	Tags       []string
}

// draft starts the next version of head, which is empty for a new entity.
func (m Marks) draft(s *work.Store, name string, head object.Record) (draft work.Draft, err error) {
	draft = work.Draft{Name: name, License: s.Config.License, Restricted: m.Restricted, Tags: m.Tags}
	if head.Version != nil {
		draft.Entity, draft.Name = head.Entity, ""
		draft.License = cmp.Or(head.License, draft.License)
		draft.Edit = func(v *object.Version) { v.Retracted = false }
	} else if err := object.CheckName(name); err != nil {
		return draft, err
	}
	if m.License != "" {
		draft.License, err = verify.NormalizeLicense(m.License)
	}
	return draft, err
}

// existing returns the entity of exactly that name or ID, or an empty record.
// A prefix will not do: adding "odd" must not overwrite "odd-sum".
func existing(view index.View, name string, kind object.Kind) (object.Record, error) {
	named, err := view.Named(name, kind)
	if err != nil {
		return object.Record{}, err
	}
	_, notID := object.ParseEntityID(name)
	_, notCID := object.ParseCID(name)
	if len(named) == 0 && notID != nil && notCID != nil {
		return object.Record{}, nil
	}
	return work.HeadIn(view, name, kind)
}

// start reads what a command will change: the head, if there is one, and its body.
func start[T any, B interface {
	*T
	object.Body
}](view index.View, name string, mustExist bool) (object.Record, B, error) {
	body := B(new(T))
	head, err := existing(view, name, body.Kind())
	if mustExist {
		head, err = work.HeadIn(view, name, body.Kind())
	}
	if err != nil || head.Version == nil {
		return head, body, err
	}
	body, err = object.Load[B](view, head.Body)
	return head, body, err
}

// present drops the records of entities that do not exist yet.
func present(heads ...object.Record) []object.Record {
	return slices.DeleteFunc(heads, func(head object.Record) bool { return head.Version == nil })
}

// replaced returns the new list if one was given.
func replaced[T any](old, given []T) []T {
	if len(given) > 0 {
		return given
	}
	return old
}

// Cites points at a source.
type Cites struct {
	Source string
	Place  string
	Quote  string
}

// addTo adds the citation, or updates the one of that source and place.
func (c Cites) addTo(view index.View, citations []object.Citation) ([]object.Citation, error) {
	if c.Source == "" {
		if c != (Cites{}) {
			return nil, work.Usagef("a place or a quote needs its source")
		}
		return citations, nil
	}
	source, err := view.ResolveEntity(c.Source, object.KindSource)
	if object.HasCode(err, object.CodeNotFound) {
		return nil, work.AsError(err).WithRemedy(`record it first: mcl source propose %s "Its title"`, verify.ShellWord(c.Source))
	}
	at := slices.IndexFunc(citations, func(old object.Citation) bool { return old.Source == source && old.Place == c.Place })
	if at < 0 {
		return append(citations, object.Citation{Source: source, Place: c.Place, Quote: c.Quote}), err
	}
	citations[at].Quote = cmp.Or(c.Quote, citations[at].Quote)
	return citations, err
}
