package remotes

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

type conflict struct {
	Name   string          `json:"name"`
	Kind   object.Kind     `json:"kind"`
	Entity object.EntityID `json:"entity"`
	Heads  []side          `json:"heads"`
}

type side struct {
	CID   object.CID  `json:"cid"`
	Actor string      `json:"actor"`
	Time  object.Time `json:"time"`
	Text  string      `json:"text"`
}

// Merged holds the conflicts that are left.
type Merged struct {
	// Merged is the new head, if one was picked.
	Merged    *work.Written `json:"merged,omitempty"`
	Conflicts []conflict    `json:"conflicts"`
}

// ExitCode is 1 if conflicts were only listed.
func (o Merged) ExitCode() int {
	if o.Merged == nil && len(o.Conflicts) > 0 {
		return int(object.No)
	}
	return 0
}

// Merge lists the conflicts of ref, or of the store, and settles the one that has a head whose CID starts with pick.
func Merge(s *work.Store, ref, pick string) (Merged, error) {
	if pick != "" && ref == "" {
		return Merged{}, work.Usagef("--pick needs the NAME of what to merge")
	}
	conflicts, err := conflictsOf(s.View, ref)
	out := Merged{Conflicts: conflicts}
	if err != nil || pick == "" {
		return out, err
	}
	var picked []object.CID
	for _, c := range conflicts {
		for _, head := range c.Heads {
			if strings.HasPrefix(head.CID.String(), strings.ToLower(pick)) {
				picked = append(picked, head.CID)
			}
		}
	}
	if len(picked) != 1 {
		return out, object.Invalidf("%s matches %d of the heads in conflict", pick, len(picked)).
			WithRemedy("list them with `mcl merge %s`, and copy one CID", verify.ShellWord(ref))
	}
	err = s.Write(func(w *work.Writer) error {
		merged, err := keep(w, picked[0])
		out.Merged = &merged
		out.Conflicts = slices.DeleteFunc(conflicts, func(c conflict) bool { return c.Entity == merged.Entity })
		return err
	})
	return out, err
}

func keep(w *work.Writer, head object.CID) (work.Written, error) {
	chosen, err := object.LoadRecord(w, head)
	if err != nil {
		return work.Written{}, err
	}
	return w.Put(work.Draft{Entity: chosen.Entity, Merge: true, Edit: func(v *object.Version) {
		v.Body, v.Name, v.About, v.License = chosen.Body, chosen.Name, chosen.About, chosen.License
		v.Tags, v.Aliases, v.Origin = chosen.Tags, chosen.Aliases, chosen.Origin
	}})
}

func conflictsOf(view index.View, ref string) ([]conflict, error) {
	conflicts := []conflict{}
	examine := func(id object.EntityID, err error) error {
		if err != nil {
			return err
		}
		found, err := conflictOf(view, id)
		if found != nil && !slices.ContainsFunc(conflicts, func(c conflict) bool { return c.Entity == id }) {
			conflicts = append(conflicts, *found)
		}
		return err
	}
	if ref == "" {
		for id, err := range view.EntitiesFrom(object.EntityID{}) {
			if err := examine(id, err); err != nil {
				return nil, err
			}
		}
		return conflicts, nil
	}
	id, err := view.ResolveEntity(ref)
	if err := examine(id, err); err != nil {
		return nil, err
	}
	about, err := view.About(id)
	for _, version := range about {
		if err := examine(version.Entity, nil); err != nil {
			return nil, err
		}
	}
	return conflicts, err
}

func conflictOf(view index.View, id object.EntityID) (*conflict, error) {
	if ids, err := view.HeadCIDs(id); len(ids) < 2 {
		return nil, err
	}
	heads, err := view.Heads(id)
	current, diverged := object.Current(heads)
	if !diverged {
		return nil, err
	}
	found := &conflict{Name: current.Label(), Kind: current.Of, Entity: id}
	for _, head := range heads {
		text, err := describe(view, head)
		if err != nil {
			return nil, err
		}
		found.Heads = append(found.Heads, side{head.CID, head.Actor.String(), head.Time, text})
	}
	return found, nil
}

func describe(view index.View, head object.Record) (string, error) {
	body, err := object.Load[object.Body](view, head.Body)
	if object.HasCode(err, object.CodeMissingObject) {
		return "(withheld)", nil
	} else if err != nil {
		return "", err
	}
	if statement, ok := body.(*object.Formalization); ok && !statement.Source.IsZero() {
		source, err := object.LoadFile(view, statement.Source)
		return string(source), unlessMissing(err)
	}
	return work.Outline(body), nil
}
